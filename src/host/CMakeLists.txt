# What the `omnisan` command and the compiler drivers share.
add_library(omnisan_host INTERFACE)
target_include_directories(omnisan_host INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(omnisan_host INTERFACE OMNISAN_VERSION="${PROJECT_VERSION}")
