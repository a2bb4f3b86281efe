# What the `omnisan` command and the compiler drivers share.
add_library(omnisan_toolchain STATIC clang.cpp process.cpp)
target_include_directories(omnisan_toolchain PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(omnisan_toolchain PUBLIC OMNISAN_VERSION="${PROJECT_VERSION}")
