// mmap, mremap and munmap.
#include <sys/mman.h>

#include <cstdarg>

#include "preload/process.h"
#include "preload/unwinder.h"

namespace omnisan::preload {
namespace {

using track::Region;
using track::RegionKind;

// Empty where the kernel would refuse the arguments.
Range pages_of(const void* address, usize size) {
  const Range range{address_of(address), address_of(address) + round_up(size, kPageSize)};
  return range.begin % kPageSize == 0 && range.end <= uptr{1} << 56 ? range : Range{};
}

[[clang::not_tail_called]] OMNISAN_NOINLINE void record(Range range, const void* frame) {
  Unwinder stack(frame);
  if (process.heap_is_seen && !process.allocator_is_glibc && process.allocator.contains(stack.pc())) {
    process.tracker.mapped({range, 0, RegionKind::kHeap});
  } else {
    process.tracker.mapped(range, stack);
  }
}

OMNISAN_INLINE void* map(void* address, usize size, int protection, int flags, int descriptor, off_t offset) {
  tracker();
  void* result = next.mmap(address, size, protection, flags, descriptor, offset);
  if (result != MAP_FAILED) record(pages_of(result, size), __builtin_frame_address(0));
  return result;
}

}  // namespace

OMNISAN_EXPORT void* mmap(void* address, usize size, int protection, int flags, int descriptor, off_t offset) noexcept {
  return map(address, size, protection, flags, descriptor, offset);
}

OMNISAN_EXPORT void* mmap64(void* address, usize size, int protection, int flags, int descriptor,
                            off_t offset) noexcept {
  return map(address, size, protection, flags, descriptor, offset);
}

OMNISAN_EXPORT int munmap(void* address, usize size) noexcept {
  tracker().unmapped(pages_of(address, size));
  return next.munmap(address, size);
}

// The new range keeps the owner of the old.
OMNISAN_EXPORT void* mremap(void* address, usize old_size, usize size, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  void* wanted = (flags & MREMAP_FIXED) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);

  const std::optional<Region> old = tracker().region_at(address_of(address));
  const Range moved = (flags & MREMAP_DONTUNMAP) == 0 ? pages_of(address, old_size) : Range{};
  process.tracker.unmapped(moved);
  void* result = next.mremap(address, old_size, size, flags, wanted);
  if (old) {
    process.tracker.mapped({result != MAP_FAILED ? pages_of(result, size) : moved, old->owner, old->kind});
  } else if (result != MAP_FAILED) {
    record(pages_of(result, size), __builtin_frame_address(0));
  }
  return result;
}

}  // namespace omnisan::preload
