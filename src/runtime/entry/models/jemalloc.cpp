// jemalloc's own functions.
#include "entry/models/allocators.h"

namespace omnisan {
namespace {

constinit ModelledLibrary jemalloc{"^libjemalloc", &OMNISAN_WITHOUT_MODEL(jemalloc), adopt_allocator};

// The flags are arena:12 | cache:12 | unused:1 | zeroed:1 | the logarithm of the alignment:6.
Request jemalloc_request(usize size, uptr flags) {
  return {.size = size, .alignment = usize{1} << (flags & 0x3f) & ~usize{1}, .zeroed = (flags & 0x40) != 0};
}

// An arena of the program's choice may have memory of its own kind, and may be destroyed with all of its blocks.
bool names_arena(uptr flags) { return static_cast<u32>(flags) >> 20 != 0; }

}  // namespace

OMNISAN_C_MODEL(jemalloc, mallocx, names_arena(b) ? call.forward() : make_block(call, jemalloc_request(a, b)))
OMNISAN_C_MODEL(jemalloc, rallocx, resize_block(call, jemalloc_request(b, c)))
OMNISAN_C_MODEL(jemalloc, xallocx, size_of_block(call))  // no block grows in place
OMNISAN_C_MODEL(jemalloc, sallocx, size_of_block(call))
OMNISAN_C_MODEL(jemalloc, dallocx, free_block(call, "dallocx"))
OMNISAN_C_MODEL(jemalloc, sdallocx, free_block(call, "sdallocx"))
// The size that a block would really have, which programs then use.
OMNISAN_C_MODEL(jemalloc, nallocx, call.forward() != 0 ? a : 0)

}  // namespace omnisan
