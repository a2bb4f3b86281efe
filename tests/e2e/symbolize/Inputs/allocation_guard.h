// Replaces the allocator with one that ends the program if a thread uses it while `allocation_is_forbidden`.
#pragma once

#include <stddef.h>
#include <stdlib.h>

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* block);

static __thread volatile int allocation_is_forbidden;

static void guard(void) {
  if (allocation_is_forbidden) abort();
}

void* malloc(size_t size) { return guard(), __libc_malloc(size); }
void* calloc(size_t count, size_t size) { return guard(), __libc_calloc(count, size); }
void* realloc(void* block, size_t size) { return guard(), __libc_realloc(block, size); }
void* aligned_alloc(size_t alignment, size_t size) { return guard(), __libc_memalign(alignment, size); }
void free(void* block) { guard(), __libc_free(block); }

int posix_memalign(void** block, size_t alignment, size_t size) {
  *block = aligned_alloc(alignment, size);
  return *block == NULL;
}
