# What a project gets from find_package(omnisan) and from FetchContent alike. OMNISAN_PREFIX names the installation.

set_property(GLOBAL PROPERTY OMNISAN_PREFIX "${OMNISAN_PREFIX}")
if(NOT TARGET omnisan::omnisan)
  add_executable(omnisan::omnisan IMPORTED GLOBAL)
  set_target_properties(omnisan::omnisan PROPERTIES IMPORTED_LOCATION "${OMNISAN_PREFIX}/bin/omnisan")
endif()

# omnisan_instrument(TARGET...): compiles and links these with omnisan, whatever the project's compiler is.
function(omnisan_instrument)
  get_property(prefix GLOBAL PROPERTY OMNISAN_PREFIX)
  set(c "${prefix}/bin/omnisan-cc" --omnisan-launcher)
  set(cxx "${prefix}/bin/omnisan-c++" --omnisan-launcher)
  foreach(target IN LISTS ARGN)
    # GCC's way with precompiled headers is not clang's.
    set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON
      C_COMPILER_LAUNCHER "${c}" C_LINKER_LAUNCHER "${c}" CXX_COMPILER_LAUNCHER "${cxx}" CXX_LINKER_LAUNCHER "${cxx}")
    if(TARGET omnisan_build)
      add_dependencies(${target} omnisan_build)
    endif()
  endforeach()
endfunction()
