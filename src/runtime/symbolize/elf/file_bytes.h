// The contents of a file that may shrink or change while it is in use.
//
// Touching the lost part of a mapped file raises SIGBUS, and a descriptor that stays open can be closed or reused by
// the program. So the file is mapped, but only the kernel reads the mapping: it copies the pages that a parser
// reaches, and refuses those that are gone.
#pragma once

#include "symbolize/support/arena.h"
#include "symbolize/support/reader.h"

namespace omnisan {

struct File {
  Reader bytes;           // empty if the file is not a regular one that can be read
  std::string_view path;  // without symbolic links, where /proc tells
};

File open_file(Arena& arena, std::string_view path);

// The same protection for memory that may be unmapped.
Reader guarded_bytes(Arena& arena, Range memory);

}  // namespace omnisan
