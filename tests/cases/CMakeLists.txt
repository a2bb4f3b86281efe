find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(folder core foreign memory threads)
  add_test(NAME cases.${folder}
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/check-cases ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(cases.${folder} PROPERTIES ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin;CC=unset:;CXX=unset:;FLAGS=unset:;OMNISAN_OPTIONS=unset:")
endforeach()
