# The layers, lowest first. Each includes only those before it.
omnisan_layer(base)
omnisan_layer(symbolize base)
include(${PROJECT_SOURCE_DIR}/cmake/Symbolizer.cmake)
omnisan_layer(depot base)
