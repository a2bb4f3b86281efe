// What malloc, free and realloc do, for them and for the functions of other allocators. Call these outside the runtime.
#pragma once

#include <cerrno>

#include "entry/in_runtime.h"
#include "entry/llvm_api/allocation_hooks.h"
#include "entry/models/library_blocks.h"
#include "entry/tracking.h"
#include "heap/heap.h"
#include "lifetime/allocation.h"
#include "lifetime/failed_allocations.h"

namespace omnisan {

OMNISAN_INLINE void* or_no_memory(uptr block, usize size) {
  if (block == 0) [[unlikely]]
    errno = ENOMEM;
  return after_allocation(block, size);
}

OMNISAN_INLINE void* allocate_for(Caller caller, const Request& request) {
  const uptr block = allocate_tracked(InRuntime().thread, caller, request);
  return or_no_memory(block, request.size);
}

OMNISAN_INLINE void free_for(Caller caller, void* block, const char* function) {
  if (block == nullptr || !before_release(block)) return;
  const InRuntime inside;
  release_tracked(inside.thread, caller, address_of(block), {function});
}

OMNISAN_INLINE void* reallocate_for(Caller caller, void* block, usize size) {
  if (block == nullptr) return allocate_for(caller, {size});
  if (size == 0) {
    free_for(caller, block, "realloc");
    return nullptr;
  }
  if (is_library_block(block)) [[unlikely]]
    return reallocate_library_block(block, size);
  before_release(block);  // a block that moves cannot be kept
  const uptr moved = reallocate_tracked(InRuntime().thread, caller, address_of(block), size);
  return or_no_memory(moved, size);
}

// As glibc does, this rounds an alignment up to a power of two.
inline void* allocate_aligned(Caller caller, usize alignment, usize size) {
  if (alignment > usize{1} << 63) {
    errno = EINVAL;
    return nullptr;
  }
  return allocate_for(caller, {.size = size, .alignment = std::bit_ceil(alignment)});
}

// A size that no allocation has, if the product overflows.
inline usize array_size(usize count, usize size) {
  usize product = 0;
  return __builtin_mul_overflow(count, size, &product) ? kOverflowedSize : product;
}

// Zero if no live block starts there.
inline usize usable_size(void* address) {
  if (is_library_block(address)) return size_of_library_block(address);
  const InRuntime inside;
  const std::optional<Block> block = block_at(address_of(address));
  return block && block->begin == address_of(address) && block->is_live() ? block->header->size : 0;
}

}  // namespace omnisan
