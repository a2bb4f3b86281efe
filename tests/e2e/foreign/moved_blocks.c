// realloc keeps what is unset with its origin, and what foreign code has written unseen.
// RUN: %native_cc -O1 -DFOREIGN -c %s -o %t.o
// RUN: %cc -O1 %s %t.o -o %t
// RUN: %status 66 %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
#include <stdlib.h>

void write_unseen(unsigned long address, int count);

#ifdef FOREIGN

void write_unseen(unsigned long address, int count) {
  for (int index = 0; index < count; ++index) ((volatile char*)address)[index] = (char)index;
}

#else

static volatile int sink;

__attribute__((noinline)) char* make(size_t size) { return malloc(size); }

int main(void) {
  for (int size = 41; size < 60; ++size) {
    volatile char* block = make(size);
    volatile char* unset = make(8);
    write_unseen((unsigned long)block + 24, size - 24);
    block[10] = unset[3];  // a value that is not the pattern of its new place
    block = realloc((char*)block, 100);
    for (int index = 24; index < size; ++index) {
      if (block[index] != index - 24) abort();
    }
    // CHECK: ERROR: OmniSanitizer: use-of-uninitialized-value
    // CHECK: in make
    // CHECK: SUMMARY: {{.*}}moved_blocks.c:[[@LINE+1]]
    if (block[10] > 3) sink = 1;
    // CHECK: ERROR: OmniSanitizer: use-of-uninitialized-value
    // CHECK: in realloc
    // CHECK: SUMMARY: {{.*}}moved_blocks.c:[[@LINE+1]]
    if (block[size + 8] > 3) sink = 2;
    free((char*)block);
    free((char*)unset);
  }
  return 0;
}

#endif
