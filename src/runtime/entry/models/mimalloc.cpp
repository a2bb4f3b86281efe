// mimalloc's own functions. The blocks of a heap that the program names stay the library's, since the heap may be
// destroyed with all of them. So do those that are aligned at an offset.
#include "entry/libc/memory/heap_calls.h"
#include "entry/models/allocators.h"

namespace omnisan {
namespace {

constinit ModelledLibrary mimalloc{"^libmimalloc", &OMNISAN_WITHOUT_MODEL(mimalloc), adopt_allocator};

Request aligned_bytes(usize size, usize alignment) { return {.size = size, .alignment = alignment}; }
Request zeroed_bytes(usize size, usize alignment = 0) { return {.size = size, .alignment = alignment, .zeroed = true}; }

// The block is freed if it cannot be resized.
uptr resize_or_free(const ModelledCall& call, usize size) {
  const uptr moved = resize_block(call, {size});
  return moved == 0 && is_in_own_heap(call.arguments[0]) ? free_block(call, "mi_reallocf") : moved;
}

uptr resize_through_pointer(ModelledCall& call, usize size) {
  uptr* place = pointer_to<uptr>(call.arguments[0]);
  if (place == nullptr || !is_in_own_heap(*place)) return call.forward();
  call.arguments[0] = *place;
  const uptr moved = resize_block(call, {size});
  if (moved != 0) *place = moved;
  return moved != 0 ? 0 : ENOMEM;
}

uptr grow_in_place(const ModelledCall& call, uptr block, usize size) {
  if (!is_in_own_heap(block)) return call.forward();
  return size <= usable_size(pointer_to(block)) ? block : 0;
}

}  // namespace

#define OMNISAN_MIMALLOC(name, ...) OMNISAN_C_MODEL(mimalloc, name, __VA_ARGS__)
#define OMNISAN_MIMALLOC_FREES(name) OMNISAN_MIMALLOC(name, free_block(call, #name))

// clang-format off
OMNISAN_MIMALLOC(mi_malloc, make_block(call, {a}))
OMNISAN_MIMALLOC(mi_malloc_small, make_block(call, {a}))
OMNISAN_MIMALLOC(mi_mallocn, make_block(call, {array_size(a, b)}))
OMNISAN_MIMALLOC(mi_malloc_aligned, make_block(call, aligned_bytes(a, b)))
OMNISAN_MIMALLOC(mi_memalign, make_block(call, aligned_bytes(b, a)))
OMNISAN_MIMALLOC(mi_aligned_alloc, make_block(call, aligned_bytes(b, a)))
OMNISAN_MIMALLOC(mi_valloc, make_block(call, aligned_bytes(a, kPageSize)))
OMNISAN_MIMALLOC(mi_pvalloc, make_block(call, aligned_bytes(std::max(a, round_up(a, kPageSize)), kPageSize)))
OMNISAN_MIMALLOC(mi_posix_memalign, make_block_at(call))
OMNISAN_MIMALLOC(mi_zalloc, make_block(call, zeroed_bytes(a)))
OMNISAN_MIMALLOC(mi_zalloc_small, make_block(call, zeroed_bytes(a)))
OMNISAN_MIMALLOC(mi_zalloc_aligned, make_block(call, zeroed_bytes(a, b)))
OMNISAN_MIMALLOC(mi_calloc, make_block(call, zeroed_bytes(array_size(a, b))))
OMNISAN_MIMALLOC(mi_calloc_aligned, make_block(call, zeroed_bytes(array_size(a, b), c)))
OMNISAN_MIMALLOC(mi_strdup, make_string(call, ~usize{0}))
OMNISAN_MIMALLOC(mi_strndup, make_string(call, b))
OMNISAN_MIMALLOC(mi_new, make_block(call, {a, Family::kNew}))
OMNISAN_MIMALLOC(mi_new_nothrow, make_block(call, {a, Family::kNew}))
OMNISAN_MIMALLOC(mi_new_n, make_block(call, {array_size(a, b), Family::kNew}))
OMNISAN_MIMALLOC(mi_new_aligned, make_block(call, {a, Family::kNew, b}))
OMNISAN_MIMALLOC(mi_new_aligned_nothrow, make_block(call, {a, Family::kNew, b}))

OMNISAN_MIMALLOC_FREES(mi_free)
OMNISAN_MIMALLOC_FREES(mi_cfree)
OMNISAN_MIMALLOC_FREES(mi_free_size)
OMNISAN_MIMALLOC_FREES(mi_free_aligned)
OMNISAN_MIMALLOC_FREES(mi_free_size_aligned)

OMNISAN_MIMALLOC(mi_realloc, resize_block(call, {b}))
OMNISAN_MIMALLOC(mi_reallocn, resize_block(call, {array_size(b, c)}))
OMNISAN_MIMALLOC(mi_reallocarray, resize_block(call, {array_size(b, c)}))
OMNISAN_MIMALLOC(mi_reallocarr, resize_through_pointer(call, array_size(b, c)))
OMNISAN_MIMALLOC(mi_reallocf, resize_or_free(call, b))
OMNISAN_MIMALLOC(mi_realloc_aligned, resize_block(call, aligned_bytes(b, c)))
OMNISAN_MIMALLOC(mi_rezalloc, resize_block(call, zeroed_bytes(b)))
OMNISAN_MIMALLOC(mi_rezalloc_aligned, resize_block(call, zeroed_bytes(b, c)))
OMNISAN_MIMALLOC(mi_recalloc, resize_block(call, zeroed_bytes(array_size(b, c))))
OMNISAN_MIMALLOC(mi_recalloc_aligned, resize_block(call, zeroed_bytes(array_size(b, c), d)))
OMNISAN_MIMALLOC(mi_aligned_recalloc, resize_block(call, zeroed_bytes(array_size(b, c), d)))
OMNISAN_MIMALLOC(mi_new_realloc, resize_block(call, {b, Family::kNew}))
OMNISAN_MIMALLOC(mi_new_reallocn, resize_block(call, {array_size(b, c), Family::kNew}))
OMNISAN_MIMALLOC(mi_expand, grow_in_place(call, a, b))
OMNISAN_MIMALLOC(mi__expand, grow_in_place(call, a, b))

OMNISAN_MIMALLOC(mi_realloc_aligned_at, resize_in_library(call, 0, b))
OMNISAN_MIMALLOC(mi_rezalloc_aligned_at, resize_in_library(call, 0, b))
OMNISAN_MIMALLOC(mi_recalloc_aligned_at, resize_in_library(call, 0, array_size(b, c)))
OMNISAN_MIMALLOC(mi_aligned_offset_recalloc, resize_in_library(call, 0, array_size(b, c)))
OMNISAN_MIMALLOC(mi_heap_realloc, resize_in_library(call, 1, c))
OMNISAN_MIMALLOC(mi_heap_reallocf, resize_in_library(call, 1, c))
OMNISAN_MIMALLOC(mi_heap_reallocn, resize_in_library(call, 1, array_size(c, d)))
OMNISAN_MIMALLOC(mi_heap_realloc_aligned, resize_in_library(call, 1, c))
OMNISAN_MIMALLOC(mi_heap_realloc_aligned_at, resize_in_library(call, 1, c))
OMNISAN_MIMALLOC(mi_heap_rezalloc, resize_in_library(call, 1, c))
OMNISAN_MIMALLOC(mi_heap_rezalloc_aligned, resize_in_library(call, 1, c))
OMNISAN_MIMALLOC(mi_heap_rezalloc_aligned_at, resize_in_library(call, 1, c))
OMNISAN_MIMALLOC(mi_heap_recalloc, resize_in_library(call, 1, array_size(c, d)))
OMNISAN_MIMALLOC(mi_heap_recalloc_aligned, resize_in_library(call, 1, array_size(c, d)))
OMNISAN_MIMALLOC(mi_heap_recalloc_aligned_at, resize_in_library(call, 1, array_size(c, d)))

OMNISAN_MIMALLOC(mi_usable_size, size_of_block(call))
OMNISAN_MIMALLOC(mi_malloc_size, size_of_block(call))
OMNISAN_MIMALLOC(mi_malloc_usable_size, size_of_block(call))
OMNISAN_MIMALLOC(mi_good_size, a)
OMNISAN_MIMALLOC(mi_malloc_good_size, a)
OMNISAN_MIMALLOC(mi_is_in_heap_region, is_in_own_heap(a) ? 1 : call.forward())
OMNISAN_MIMALLOC(mi_check_owned, is_in_own_heap(a) ? 1 : call.forward())
// clang-format on

}  // namespace omnisan
