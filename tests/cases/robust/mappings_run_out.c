// expect: clean
// mentions: vm.max_map_count
// The program itself uses up the kernel's mappings. When malloc then fails, a warning says why.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(void) {
  const size_t size = (size_t)1 << 36;
  char* pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  void* volatile first = malloc(8 << 20);
  for (size_t at = 0; at < size && mprotect(pages + at, 4096, PROT_READ) == 0;) at += 8192;
  void* volatile second = malloc(8 << 20);
  munmap(pages, size);
  free(first);
  return second != NULL;
}
