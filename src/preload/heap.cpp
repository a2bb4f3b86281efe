// malloc and its kin: each passes the call to the program's allocator and tells the tracker.
#include <malloc.h>

#include <cstdlib>

#include "preload/process.h"
#include "preload/unwinder.h"

namespace omnisan::preload {
namespace {

using track::RegionKind;

// Set while the allocator runs, which may build one of these functions on another.
constinit thread_local bool in_allocator = false;

// glibc maps memory without going through mmap, but the word before a block tells where the block lies.
namespace glibc {

constexpr uptr kHasOwnMapping = 2;
constexpr uptr kInThreadArena = 4;
constexpr usize kArenaSize = 64 * kMiB;

constinit thread_local uptr last_arena = 0;

OMNISAN_INLINE uptr flags_of(const void* block) {
  return process.allocator_is_glibc ? static_cast<const uptr*>(block)[-1] : 0;
}

Range own_mapping_of(const void* block) {
  const uptr* header = static_cast<const uptr*>(block) - 2;
  return {address_of(header) - header[0], address_of(header) + round_down(header[1], 8)};
}

OMNISAN_INLINE void note_memory_of(const void* block) {
  const uptr flags = flags_of(block);
  const uptr arena = round_down(address_of(block), kArenaSize);
  if ((flags & kHasOwnMapping) != 0) [[unlikely]] {
    process.tracker.mapped({own_mapping_of(block), 0, RegionKind::kHeap});
  } else if ((flags & kInThreadArena) != 0 && arena != last_arena) [[unlikely]] {
    last_arena = arena;
    process.tracker.mapped({{arena, arena + kArenaSize}, 0, RegionKind::kHeap});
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

// It reads its caller's frame, which a tail call would have left.
[[clang::not_tail_called]] OMNISAN_NOINLINE void* record(void* block, usize size, const void* frame) {
  if (block == nullptr) return nullptr;
  glibc::note_memory_of(block);
  process.tracker.allocated(address_of(block), size, Unwinder(frame));
  return block;
}

// Inlined, so that the frame is the entry point's.
template <typename Call>
OMNISAN_INLINE void* allocate(usize size, Call call) {
  if (!tracker().active() || in_allocator) return call();
  return record(call_allocator(call), size, __builtin_frame_address(0));
}

}  // namespace

OMNISAN_EXPORT void* malloc(usize size) noexcept {
  return allocate(size, [=] { return next.malloc(size); });
}

OMNISAN_EXPORT void* calloc(usize count, usize size) noexcept {
  return allocate(count * size, [=] { return next.calloc(count, size); });
}

OMNISAN_EXPORT void* memalign(usize alignment, usize size) noexcept {
  return allocate(size, [=] { return next.memalign(alignment, size); });
}

OMNISAN_EXPORT void* aligned_alloc(usize alignment, usize size) noexcept {
  return allocate(size, [=] { return next.aligned_alloc(alignment, size); });
}

OMNISAN_EXPORT void* valloc(usize size) noexcept {
  return allocate(size, [=] { return next.valloc(size); });
}

OMNISAN_EXPORT void* pvalloc(usize size) noexcept {
  return allocate(round_up(size, kPageSize), [=] { return next.pvalloc(size); });
}

OMNISAN_EXPORT int posix_memalign(void** result, usize alignment, usize size) noexcept {
  int error = 0;
  allocate(size, [&] { return (error = next.posix_memalign(result, alignment, size)) == 0 ? *result : nullptr; });
  return error;
}

OMNISAN_EXPORT void* realloc(void* old, usize size) noexcept {
  const auto call = [=] { return next.realloc(old, size); };
  if (old == nullptr) return allocate(size, call);
  if (!tracker().active() || in_allocator) return call();

  glibc::forget_memory_of(old);
  const track::Block aside = process.tracker.set_aside(address_of(old));
  void* block = call_allocator(call);
  if (block == nullptr && size != 0) {
    glibc::note_memory_of(old);
    process.tracker.put_back(address_of(old), aside);
    return nullptr;
  }
  process.tracker.freed_aside(address_of(old), aside);
  return record(block, size, __builtin_frame_address(0));
}

OMNISAN_EXPORT void free(void* block) noexcept {
  if (tracker().active() && block != nullptr && !in_allocator) {
    if (process.loader.contains(OMNISAN_RETURN_ADDRESS())) [[unlikely]]
      process.tracker.loader_freed(block);
    glibc::forget_memory_of(block);
    process.tracker.freed(address_of(block));
  }
  next.free(block);
}

}  // namespace omnisan::preload
