// How an entry point passes a call to the program's allocator and tells the tracker.
#pragma once

#include "shims/preload/process.h"

namespace omnisan::preload {

// Set while the allocator runs, which may build one of these functions on another.
inline constinit thread_local bool in_allocator = false;

// glibc maps memory without going through mmap, but the word before a block tells where the block lies.
namespace glibc {

inline constexpr uptr kHasOwnMapping = 2;
inline constexpr uptr kInThreadArena = 4;
inline constexpr usize kArenaSize = 64 * kMiB;

inline constinit thread_local uptr last_arena = 0;

OMNISAN_INLINE uptr flags_of(const void* block) {
  return process.allocator_is_glibc ? static_cast<const uptr*>(block)[-1] : 0;
}

inline Range own_mapping_of(const void* block) {
  const uptr* header = static_cast<const uptr*>(block) - 2;
  return {address_of(header) - header[0], address_of(header) + round_down(header[1], 8)};
}

OMNISAN_INLINE void note_memory_of(const void* block) {
  const uptr flags = flags_of(block);
  const uptr arena = round_down(address_of(block), kArenaSize);
  if ((flags & kHasOwnMapping) != 0) [[unlikely]] {
    process.tracker.mapped({own_mapping_of(block), 0, track::RegionKind::kHeap});
  } else if ((flags & kInThreadArena) != 0 && arena != last_arena) [[unlikely]] {
    last_arena = arena;
    process.tracker.mapped({{arena, arena + kArenaSize}, 0, track::RegionKind::kHeap});
  }
}

OMNISAN_INLINE void forget_memory_of(const void* block) {
  if ((flags_of(block) & kHasOwnMapping) != 0) [[unlikely]]
    process.tracker.unmapped(own_mapping_of(block));
}

}  // namespace glibc

template <typename Call>
OMNISAN_INLINE void* call_allocator(Call call) {
  in_allocator = true;
  void* block = call();
  in_allocator = false;
  return block;
}

OMNISAN_INLINE void* record(void* block, usize size, const void* frame) {
  if (block == nullptr) return nullptr;
  glibc::note_memory_of(block);
  process.tracker.allocated(address_of(block), size, frame);
  return block;
}

// Inlined, so that the frame is the entry point's.
template <typename Call>
OMNISAN_INLINE void* allocate(usize size, Call call) {
  if (!tracker().active() || in_allocator) return call();
  return record(call_allocator(call), size, __builtin_frame_address(0));
}

OMNISAN_INLINE void release(void* block) {
  if (tracker().active() && block != nullptr && !in_allocator) {
    glibc::forget_memory_of(block);
    process.tracker.freed(address_of(block));
  }
  next.free(block);
}

}  // namespace omnisan::preload
