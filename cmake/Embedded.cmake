# omnisan inside another project, by FetchContent or add_subdirectory. It gets a build of its own, since it needs its
# own compiler and flags.

set(OMNISAN_CMAKE_ARGS "" CACHE STRING "Further arguments for the configuration of omnisan's own build")
set(OMNISAN_PREFIX "${CMAKE_CURRENT_BINARY_DIR}/installed")

include(ExternalProject)
ExternalProject_Add(omnisan_build
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/build"
  CMAKE_ARGS -DOMNISAN_BUILD_TESTS=OFF "-DCMAKE_INSTALL_PREFIX=${OMNISAN_PREFIX}" -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS=
             ${OMNISAN_CMAKE_ARGS})
include("${CMAKE_CURRENT_LIST_DIR}/Instrument.cmake")
