# libomnisan-track.so: the memory tracker alone, which `omnisan mem run` preloads. It brings no library but libc.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(omnisan-track MODULE ${sources})
# Optimised in every build: only tail calls let the sanitizer's runtime, standing behind it, see who is calling.
target_compile_options(omnisan-track PRIVATE
  $<TARGET_PROPERTY:omnisan_track,COMPILE_OPTIONS> -O2 -fno-builtin-malloc -fno-builtin-free)
target_link_libraries(omnisan-track PRIVATE omnisan_track)
target_link_options(omnisan-track PRIVATE
  -nostdlib++ LINKER:-z,defs,-z,now,-z,nodelete,--gc-sections,--as-needed,--exclude-libs=ALL)
install(TARGETS omnisan-track LIBRARY DESTINATION ${OMNISAN_LIB_DIR})
install(FILES ${PROJECT_SOURCE_DIR}/include/omnisan/track.h DESTINATION include/omnisan)
