// Compressed sections, through zlib, libzstd and liblzma, with all their memory from an arena.
#pragma once

#include "symbolize/support/arena.h"
#include "symbolize/support/reader.h"

namespace omnisan {

// The contents of an SHF_COMPRESSED section, which are decompressed only as far as they are read.
Reader decompress_section(Arena& arena, Reader section);

// The contents of an xz stream, or nothing if it is damaged.
Reader decompress_xz(Arena& arena, Reader stream);

}  // namespace omnisan
