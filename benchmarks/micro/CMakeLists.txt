find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(micro_benchmarks ${sources})
target_link_libraries(micro_benchmarks PRIVATE omnisan_depot benchmark::benchmark_main)
set_target_properties(micro_benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
