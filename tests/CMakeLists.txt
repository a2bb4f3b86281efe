# The system's Python has the packages that scripts/setup installs.
if(NOT Python3_ROOT_DIR)
  set(Python3_ROOT_DIR /usr)
endif()

add_subdirectory(unit)
add_subdirectory(e2e)
add_subdirectory(cases)
