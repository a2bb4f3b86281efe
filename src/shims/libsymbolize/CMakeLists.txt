# The symbolizer on its own, with a C header: `cmake --install BUILD --component symbolize`.
add_library(omnisan-symbolize SHARED api.cpp)
target_include_directories(omnisan-symbolize PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_options(omnisan-symbolize PRIVATE -g -fno-exceptions -fvisibility=hidden -fvisibility-inlines-hidden)
target_link_libraries(omnisan-symbolize PRIVATE omnisan_symbolize)
target_link_options(omnisan-symbolize PRIVATE -nostdlib++ LINKER:-z,defs,--gc-sections,--as-needed,--exclude-libs=ALL)
set_target_properties(omnisan-symbolize PROPERTIES SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS omnisan-symbolize LIBRARY DESTINATION lib COMPONENT symbolize)
install(FILES ${PROJECT_SOURCE_DIR}/include/omnisan/symbolize.h DESTINATION include/omnisan COMPONENT symbolize)
