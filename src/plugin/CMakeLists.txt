# The pass plugin, once for each supported LLVM whose headers are here. It takes LLVM's symbols from the clang that
# loads it, so it links against nothing.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_custom_target(omnisan_plugin)

foreach(major 19 22)
  find_program(OMNISAN_LLVM_CONFIG_${major} llvm-config-${major})
  if(OMNISAN_LLVM_CONFIG_${major})
    execute_process(COMMAND ${OMNISAN_LLVM_CONFIG_${major}} --includedir
      OUTPUT_VARIABLE llvm_includes OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  if(NOT OMNISAN_LLVM_CONFIG_${major} OR NOT EXISTS ${llvm_includes}/llvm/IR/Module.h)
    message(STATUS "No plugin for clang ${major}: LLVM's headers are missing (on Debian: llvm-${major}-dev)")
    continue()
  endif()
  set(plugin omnisan_plugin_${major})
  add_library(${plugin} MODULE ${sources})
  target_include_directories(${plugin} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${plugin} SYSTEM PRIVATE ${llvm_includes})
  target_compile_options(${plugin} PRIVATE -O1 -fno-exceptions -fvisibility=hidden -fvisibility-inlines-hidden)
  set_target_properties(${plugin} PROPERTIES PREFIX "" OUTPUT_NAME omnisan-plugin-${major})
  install(TARGETS ${plugin} LIBRARY DESTINATION ${OMNISAN_LIB_DIR})
  add_dependencies(omnisan_plugin ${plugin})
endforeach()

if(NOT TARGET omnisan_plugin_19 AND NOT TARGET omnisan_plugin_22)
  message(FATAL_ERROR "omnisan needs the headers of LLVM 19 or 22 (on Debian: apt install llvm-19-dev)")
endif()
