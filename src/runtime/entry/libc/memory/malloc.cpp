// The C library's allocation functions.
#include <cerrno>

#include "entry/interpose.h"
#include "entry/libc/memory/heap_calls.h"
#include "lifetime/failed_allocations.h"
#include "shadow/memory_state.h"

namespace omnisan {

OMNISAN_DEFINE(void*, malloc, usize size) { return allocate_for(OMNISAN_CALLER(), {size}); }

OMNISAN_DEFINE(void*, calloc, usize count, usize size) {
  return allocate_for(OMNISAN_CALLER(), {.size = array_size(count, size), .zeroed = true});
}

OMNISAN_DEFINE(void*, realloc, void* block, usize size) { return reallocate_for(OMNISAN_CALLER(), block, size); }

OMNISAN_DEFINE(void*, reallocarray, void* block, usize count, usize size) {
  return reallocate_for(OMNISAN_CALLER(), block, array_size(count, size));
}

OMNISAN_DEFINE(void, free, void* block) { free_for(OMNISAN_CALLER(), block, "free"); }
OMNISAN_DEFINE(void, cfree, void* block) { free_for(OMNISAN_CALLER(), block, "cfree"); }
OMNISAN_DEFINE(void, free_sized, void* block, usize /*size*/) { free_for(OMNISAN_CALLER(), block, "free_sized"); }

OMNISAN_DEFINE(void, free_aligned_sized, void* block, usize /*alignment*/, usize /*size*/) {
  free_for(OMNISAN_CALLER(), block, "free_aligned_sized");
}

OMNISAN_DEFINE(void*, memalign, usize alignment, usize size) {
  return allocate_aligned(OMNISAN_CALLER(), alignment, size);
}

OMNISAN_DEFINE(void*, aligned_alloc, usize alignment, usize size) {
  return allocate_aligned(OMNISAN_CALLER(), alignment, size);
}

OMNISAN_DEFINE(void*, valloc, usize size) { return allocate_aligned(OMNISAN_CALLER(), kPageSize, size); }

OMNISAN_DEFINE(void*, pvalloc, usize size) {
  return allocate_aligned(OMNISAN_CALLER(), kPageSize, std::max(size, round_up(size, kPageSize)));
}

OMNISAN_DEFINE(int, posix_memalign, void** result, usize alignment, usize size) {
  const Caller caller = OMNISAN_CALLER();
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) {
    in_runtime([&](Thread& thread) { note_invalid_alignment(thread, caller, alignment); });
    return EINVAL;
  }
  void* block = allocate_aligned(caller, alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  clear_shadow({address_of(result), address_of(result + 1)});
  return 0;
}

OMNISAN_DEFINE(usize, malloc_usable_size, void* address) { return usable_size(address); }

// Programs that wrap malloc reach the allocator by these names, and may free the result by the usual one.
OMNISAN_DEFINE(void*, __libc_malloc, usize size) { return allocate_for(OMNISAN_CALLER(), {size}); }
OMNISAN_DEFINE(void*, __libc_realloc, void* block, usize size) { return reallocate_for(OMNISAN_CALLER(), block, size); }
OMNISAN_DEFINE(void, __libc_free, void* block) { free_for(OMNISAN_CALLER(), block, "free"); }

OMNISAN_DEFINE(void*, __libc_calloc, usize count, usize size) {
  return allocate_for(OMNISAN_CALLER(), {.size = array_size(count, size), .zeroed = true});
}

OMNISAN_DEFINE(void*, __libc_memalign, usize alignment, usize size) {
  return allocate_aligned(OMNISAN_CALLER(), alignment, size);
}

}  // namespace omnisan
