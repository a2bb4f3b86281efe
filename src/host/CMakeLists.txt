# What the `omnisan` command and the compiler drivers share.
add_library(omnisan_host STATIC clang.cpp process.cpp)
target_include_directories(omnisan_host PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(omnisan_host PUBLIC OMNISAN_VERSION="${PROJECT_VERSION}")
