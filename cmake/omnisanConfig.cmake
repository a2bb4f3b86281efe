# find_package(omnisan). Installed in PREFIX/share/cmake/omnisan.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(omnisan_FOUND FALSE)
  set(omnisan_NOT_FOUND_MESSAGE "omnisan_instrument needs CMake 3.21; with an older one, set CC=omnisan-cc CXX=omnisan-c++")
  return()
endif()
get_filename_component(OMNISAN_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/Instrument.cmake")
