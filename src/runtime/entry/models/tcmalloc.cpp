// The own functions of gperftools' tcmalloc.
#include "entry/libc/memory/heap_calls.h"
#include "entry/models/allocators.h"

namespace omnisan {
namespace {

constinit ModelledLibrary tcmalloc{"^libtcmalloc", &OMNISAN_WITHOUT_MODEL(tcmalloc), adopt_allocator};

constexpr uptr kOwnedByTcmalloc = 1;

}  // namespace

#define OMNISAN_TCMALLOC_FREES(name) OMNISAN_C_MODEL(tcmalloc, name, free_block(call, #name))

#define OMNISAN_TCMALLOC_OPERATORS(suffix, family)                                              \
  OMNISAN_C_MODEL(tcmalloc, tc_new##suffix, make_block(call, {a, family}))                      \
  OMNISAN_C_MODEL(tcmalloc, tc_new##suffix##_nothrow, make_block(call, {a, family}))            \
  OMNISAN_C_MODEL(tcmalloc, tc_new##suffix##_aligned, make_block(call, {a, family, b}))         \
  OMNISAN_C_MODEL(tcmalloc, tc_new##suffix##_aligned_nothrow, make_block(call, {a, family, b})) \
  OMNISAN_TCMALLOC_FREES(tc_delete##suffix)                                                     \
  OMNISAN_TCMALLOC_FREES(tc_delete##suffix##_nothrow)                                           \
  OMNISAN_TCMALLOC_FREES(tc_delete##suffix##_sized)                                             \
  OMNISAN_TCMALLOC_FREES(tc_delete##suffix##_aligned)                                           \
  OMNISAN_TCMALLOC_FREES(tc_delete##suffix##_aligned_nothrow)                                   \
  OMNISAN_TCMALLOC_FREES(tc_delete##suffix##_sized_aligned)

// clang-format off
OMNISAN_C_MODEL(tcmalloc, tc_malloc, make_block(call, {a}))
OMNISAN_C_MODEL(tcmalloc, tc_malloc_skip_new_handler, make_block(call, {a}))
OMNISAN_C_MODEL(tcmalloc, tc_calloc, make_block(call, {.size = array_size(a, b), .zeroed = true}))
OMNISAN_C_MODEL(tcmalloc, tc_memalign, make_block(call, {.size = b, .alignment = a}))
OMNISAN_C_MODEL(tcmalloc, tc_posix_memalign, make_block_at(call))
OMNISAN_C_MODEL(tcmalloc, tc_valloc, make_block(call, {.size = a, .alignment = kPageSize}))
OMNISAN_C_MODEL(tcmalloc, tc_pvalloc, make_block(call, {.size = std::max(a, round_up(a, kPageSize)), .alignment = kPageSize}))
OMNISAN_C_MODEL(tcmalloc, tc_realloc, a != 0 && b == 0 && is_in_own_heap(a) ? free_block(call, "tc_realloc") : resize_block(call, {b}))
OMNISAN_TCMALLOC_FREES(tc_free)
OMNISAN_TCMALLOC_FREES(tc_cfree)
OMNISAN_TCMALLOC_FREES(tc_free_sized)
OMNISAN_TCMALLOC_OPERATORS(, Family::kNew)
OMNISAN_TCMALLOC_OPERATORS(array, Family::kNewArray)

OMNISAN_C_MODEL(tcmalloc, tc_malloc_size, size_of_block(call))
OMNISAN_MODEL(tcmalloc, "tcmalloc's malloc_size", "malloc_size", size_of_block(call))
OMNISAN_C_MODEL(tcmalloc, tc_nallocx, call.forward() != 0 ? a : 0)
OMNISAN_MODEL(tcmalloc, "tcmalloc's nallocx", "nallocx", call.forward() != 0 ? a : 0)

// The virtual functions of MallocExtension, through which its C functions go too.
OMNISAN_MODEL(tcmalloc, "MallocExtension::GetAllocatedSize", "_ZN22TCMallocImplementation16GetAllocatedSizeEPKv", is_in_own_heap(b) ? usable_size(pointer_to(b)) : call.forward())
OMNISAN_MODEL(tcmalloc, "MallocExtension::GetEstimatedAllocatedSize", "_ZN22TCMallocImplementation25GetEstimatedAllocatedSizeEm", b)
OMNISAN_MODEL(tcmalloc, "MallocExtension::GetOwnership", "_ZN22TCMallocImplementation12GetOwnershipEPKv", is_in_own_heap(b) ? kOwnedByTcmalloc : call.forward())
// clang-format on

}  // namespace omnisan
