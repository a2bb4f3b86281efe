# The pass plugin. It takes LLVM's symbols from the clang that loads it, so it links against nothing.
find_program(OMNISAN_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${OMNISAN_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_includes OUTPUT_STRIP_TRAILING_WHITESPACE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(omnisan_plugin MODULE ${sources})
target_include_directories(omnisan_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(omnisan_plugin SYSTEM PRIVATE ${llvm_includes})
target_compile_options(omnisan_plugin PRIVATE -O1 -fno-exceptions -fvisibility=hidden -fvisibility-inlines-hidden)
set_target_properties(omnisan_plugin PROPERTIES PREFIX "" OUTPUT_NAME omnisan-plugin-19)
install(TARGETS omnisan_plugin LIBRARY DESTINATION ${OMNISAN_LIB_DIR})
