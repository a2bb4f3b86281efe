// Blocks that jemalloc, tcmalloc or mimalloc has made itself, through a function that has no model or that was found
// with dlsym. They are not checked, but `free` and its kin take them, as they do natively.
#pragma once

#include "abi/platform/address_map.h"
#include "platform/compiler.h"

namespace omnisan {

class LinkedModule;

// Makes this library the one that gets such blocks, unless an earlier one is.
void adopt_allocator(const LinkedModule& library);

inline bool is_in_own_heap(uptr address) { return Range{kSmallBlocks.begin, kLargeBlocks.end}.contains(address); }

bool may_belong_to_allocator(uptr address);

OMNISAN_INLINE bool is_library_block(const void* block) {
  return !is_in_own_heap(address_of(block)) && may_belong_to_allocator(address_of(block));
}

// Call these outside the runtime.
void free_library_block(void* block);
void* reallocate_library_block(void* block, usize size);
usize size_of_library_block(void* block);

}  // namespace omnisan
