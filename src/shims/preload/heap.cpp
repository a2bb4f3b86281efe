// malloc and its kin.
#include "shims/preload/heap.h"

namespace omnisan::preload {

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
  if (!tracker().active()) return next.posix_memalign(result, alignment, size);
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
  process.tracker.freed_by(OMNISAN_RETURN_ADDRESS(), block);
  release(block);
}

}  // namespace omnisan::preload
