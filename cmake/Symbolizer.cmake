# The libraries under the symbolizer. They are linked statically and hidden, so that a program gains no dependency
# from them and its own copies are neither used nor replaced.

find_library(OMNISAN_ZLIB libz.a REQUIRED)
find_library(OMNISAN_ZSTD libzstd.a REQUIRED)
find_library(OMNISAN_LZMA liblzma.a REQUIRED)
find_library(OMNISAN_IBERTY libiberty.a REQUIRED)

# The demangler formats numbers with sprintf, which is not for signal handlers. This copy calls demangle.cpp instead.
set(demangler ${CMAKE_CURRENT_BINARY_DIR}/libdemangler.a)
execute_process(
  COMMAND ${CMAKE_OBJCOPY} --redefine-sym sprintf=omnisan_demangler_sprintf
          --redefine-sym __sprintf_chk=omnisan_demangler_sprintf_chk ${OMNISAN_IBERTY} ${demangler}.new
  COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${demangler}.new ${demangler} ONLY_IF_DIFFERENT)

add_library(omnisan_symbolize_libraries INTERFACE)
target_link_libraries(omnisan_symbolize_libraries INTERFACE ${OMNISAN_ZLIB} ${OMNISAN_ZSTD} ${OMNISAN_LZMA} ${demangler})
# Binding at load keeps the loader, and the stack that it takes, out of a signal handler's first call.
target_link_options(omnisan_symbolize_libraries INTERFACE
  LINKER:--exclude-libs=libz.a:libzstd.a:liblzma.a:libdemangler.a LINKER:-z,now)

target_link_libraries(omnisan_symbolize PRIVATE omnisan_symbolize_libraries)
