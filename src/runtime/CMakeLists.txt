# The layers, lowest first. Each includes only those before it.
omnisan_layer(base)
omnisan_layer(symbolize base)
include(${PROJECT_SOURCE_DIR}/cmake/Symbolizer.cmake)
omnisan_layer(depot base)

# The memory tracker stands beside the checks: the preload and the `omnisan` command use it without them.
omnisan_layer(track depot)
target_include_directories(omnisan_track PUBLIC ${PROJECT_SOURCE_DIR}/include)
