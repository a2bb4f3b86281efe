// Linked into a program, gives it an allocator of its own.
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

void* malloc(size_t size) {
  size_t* pages = mmap(NULL, size + 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pages[0] = size;
  return pages + 2;
}

void* calloc(size_t count, size_t size) { return malloc(count * size); }

void free(void* block) {
  if (block != NULL) munmap((size_t*)block - 2, ((size_t*)block)[-2] + 16);
}

void* realloc(void* old, size_t size) {
  const size_t old_size = old != NULL ? ((size_t*)old)[-2] : 0;
  void* block = memcpy(malloc(size), old, old_size < size ? old_size : size);
  free(old);
  return block;
}
