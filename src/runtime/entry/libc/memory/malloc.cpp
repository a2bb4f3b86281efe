// The C library's allocation functions.
#include <cerrno>

#include "entry/interpose.h"
#include "entry/llvm_api/allocation_hooks.h"
#include "entry/tracking.h"
#include "heap/heap.h"
#include "lifetime/allocation.h"

namespace omnisan {
namespace {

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
  before_release(block);  // a block that moves cannot be kept
  const uptr moved = reallocate_tracked(InRuntime().thread, caller, address_of(block), size);
  return or_no_memory(moved, size);
}

// As glibc does, this rounds an alignment up to a power of two.
void* allocate_aligned(Caller caller, usize alignment, usize size) {
  if (alignment > usize{1} << 63) {
    errno = EINVAL;
    return nullptr;
  }
  return allocate_for(caller, {.size = size, .alignment = std::bit_ceil(alignment)});
}

// A size that no allocation has, if the product overflows.
usize array_size(usize count, usize size) {
  usize product = 0;
  return __builtin_mul_overflow(count, size, &product) ? ~usize{0} : product;
}

}  // namespace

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
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* block = allocate_aligned(OMNISAN_CALLER(), alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  clear_shadow({address_of(result), address_of(result + 1)});
  return 0;
}

OMNISAN_DEFINE(usize, malloc_usable_size, void* address) {
  const InRuntime inside;
  const std::optional<Block> block = block_at(address_of(address));
  return block && block->begin == address_of(address) && block->is_live() ? block->header->size : 0;
}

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
