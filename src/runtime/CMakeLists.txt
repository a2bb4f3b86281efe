# The layers, lowest first. Each includes only those before it.
omnisan_layer(base)
omnisan_layer(symbolize base)
# In several units, since its tests look addresses up in its own debug information.
set_target_properties(omnisan_symbolize PROPERTIES UNITY_BUILD_BATCH_SIZE 5)
include(${PROJECT_SOURCE_DIR}/cmake/Symbolizer.cmake)
omnisan_layer(depot base)

# The memory tracker stands beside the checks: the preload and the `omnisan` command use it without them.
omnisan_layer(track depot symbolize)
target_include_directories(omnisan_track PUBLIC ${PROJECT_SOURCE_DIR}/include)
omnisan_layer(report depot symbolize)
omnisan_layer(shadow report)
omnisan_layer(thread shadow)
omnisan_layer(heap thread)
omnisan_layer(check heap)
omnisan_layer(entry check track)

# One runtime for the whole process. It needs no C++ library, which the linker is made to prove.
add_library(omnisan_runtime SHARED $<TARGET_OBJECTS:omnisan_entry>)
target_link_libraries(omnisan_runtime PRIVATE omnisan_check omnisan_track)
target_link_options(omnisan_runtime PRIVATE -nostdlib++ -static-libgcc
  LINKER:-z,defs,-z,now,-z,nodelete,-z,initfirst,--gc-sections,--as-needed)
set_target_properties(omnisan_runtime PROPERTIES OUTPUT_NAME omnisan LINKER_LANGUAGE C)

add_library(omnisan_guard SHARED guard/guard.cpp)
target_link_libraries(omnisan_guard PRIVATE omnisan_base)
target_compile_options(omnisan_guard PRIVATE -fno-exceptions -fno-stack-protector -fvisibility=hidden)
target_link_options(omnisan_guard PRIVATE -nostdlib++ -static-libgcc -nostartfiles LINKER:-z,defs,--as-needed)
set_target_properties(omnisan_guard PROPERTIES OUTPUT_NAME omnisan-guard LINKER_LANGUAGE C)
add_dependencies(omnisan_runtime omnisan_guard)
target_link_options(omnisan_runtime PRIVATE
  LINKER:--push-state,--no-as-needed,$<TARGET_FILE:omnisan_guard>,--pop-state)
set_target_properties(omnisan_runtime PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS omnisan_runtime omnisan_guard LIBRARY DESTINATION ${OMNISAN_LIB_DIR})
