// expect: clean
// A heap block and a global array each have a guard page in the middle, and the only pointer to a block behind it.
#include <stdlib.h>
#include <sys/mman.h>

enum { kInstallGuard = 102, kPage = 4096, kPointersInPage = kPage / sizeof(void*) };

static _Alignas(kPage) void* volatile in_global[3 * kPointersInPage];
static void* volatile* volatile in_heap;

static void guard_and_fill(void* volatile* pages) {
  madvise((char*)pages + kPage, kPage, kInstallGuard);
  pages[(size_t)2 * kPointersInPage] = malloc(10);
}

int main(void) {
  in_heap = aligned_alloc(kPage, (size_t)3 * kPage);
  guard_and_fill(in_heap);
  guard_and_fill(in_global);
}
