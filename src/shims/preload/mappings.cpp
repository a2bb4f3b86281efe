// mmap, mremap, mprotect and munmap.
#include <sys/mman.h>

#include <cstdarg>

#include "shims/preload/process.h"

namespace omnisan::preload {
namespace {

using track::pages_of;

OMNISAN_INLINE void* map(void* address, usize size, int protection, int flags, int descriptor, off_t offset) {
  tracker();
  void* result = next.mmap(address, size, protection, flags, descriptor, offset);
  if (result == MAP_FAILED) return result;
  if (process.heap_is_seen && !process.allocator_is_glibc && process.allocator.contains(OMNISAN_RETURN_ADDRESS())) {
    process.tracker.mapped({pages_of(result, size), 0, track::RegionKind::kHeap});
  } else {
    process.tracker.mapped(pages_of(result, size), protection, __builtin_frame_address(0));
  }
  return result;
}

int note_protection(int result, void* address, usize size, int protection) {
  if (result == 0) process.tracker.protected_as(pages_of(address, size), protection);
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

OMNISAN_EXPORT int mprotect(void* address, usize size, int protection) noexcept {
  tracker();
  return note_protection(next.mprotect(address, size, protection), address, size, protection);
}

OMNISAN_EXPORT int pkey_mprotect(void* address, usize size, int protection, int key) noexcept {
  tracker();
  return note_protection(next.pkey_mprotect(address, size, protection, key), address, size, protection);
}

OMNISAN_EXPORT int munmap(void* address, usize size) noexcept {
  tracker().unmapped(pages_of(address, size));
  return next.munmap(address, size);
}

OMNISAN_EXPORT void* mremap(void* address, usize old_size, usize size, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  void* wanted = (flags & MREMAP_FIXED) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  return tracker().remap(pages_of(address, old_size), size, flags, __builtin_frame_address(0),
                         [&] { return next.mremap(address, old_size, size, flags, wanted); });
}

}  // namespace omnisan::preload
