// Heap blocks: their gaps, their release, and writes by prebuilt code.
// RUN: %native_cc -O1 -c %S/Inputs/prebuilt.c -o %t.o
// RUN: %cxx -O1 -w -fsized-deallocation %s %t.o -o %t && env OMNISAN_OPTIONS=detect_leaks=0 %t 2>&1 | %expect %s
// RUN: env OMNISAN_OPTIONS=detect_address_errors=0 %t far_overflow twice 2>&1 | %expect %s --check-prefix=OFF
// RUN: %cxx -O1 -w -fno-omnisan=address %s %t.o -o %t && %t after_free 2>&1 | FileCheck %s --check-prefix=BUILT-OFF
// OFF-COUNT-2: exit 0
// BUILT-OFF-NOT: Read of size
// BUILT-OFF: exit 0
#include <new>

#include "Inputs/scenarios.h"

extern "C" void prebuilt_store(char* place, char value);

char* block_of(size_t size) { return opaque(static_cast<char*>(calloc(1, size))); }

// CHECK-LABEL: == far_overflow
// CHECK: 500 bytes after the 1000-byte heap block
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow
// CHECK: 4194304 bytes after the 8388608-byte heap block
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow
// CHECK: 1 byte before the 24-byte heap block
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow
SCENARIO(far_overflow) {
  static char* blocks[4];
  opaque(blocks)[0] = block_of(1000);
  blocks[1] = block_of(1000);
  blocks[2] = block_of(8 << 20);
  blocks[3] = block_of(24);
  opaque(blocks[0][1500]);
  opaque(blocks[2][12 << 20]);
  opaque(blocks[3][-1]);
}

// CHECK-LABEL: == after_free
// CHECK: 3 bytes inside the 8-byte heap block
// CHECK: The block was freed by
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free
SCENARIO(after_free) {
  char* block = block_of(8);
  free(opaque(block));
  opaque(block[3]);
}

// CHECK-LABEL: == twice
// CHECK-COUNT-2: SUMMARY: OmniSanitizer: double-free
// CHECK: SUMMARY: OmniSanitizer: bad-free
SCENARIO(twice) {
  char* small = block_of(1);
  free(opaque(small));
  free(opaque(small));
  char* huge = block_of(1 << 30);
  free(opaque(huge));
  free(opaque(huge));
  static char never_allocated;
  free(opaque(&never_allocated));
}

// CHECK-LABEL: == mismatches
// CHECK-COUNT-2: SUMMARY: OmniSanitizer: alloc-dealloc-mismatch
// CHECK: with size 8
// CHECK: SUMMARY: OmniSanitizer: new-delete-type-mismatch
// CHECK: with alignment 64
// CHECK: SUMMARY: OmniSanitizer: new-delete-type-mismatch
SCENARIO(mismatches) {
  free(opaque(new int));
  delete opaque(new int[3]);
  operator delete(opaque(operator new(24)), 8);
  operator delete(opaque(operator new(24, std::align_val_t{64})));
}

// CHECK-LABEL: == overlap
// CHECK: It overlaps the source
// CHECK: SUMMARY: OmniSanitizer: memcpy-param-overlap
SCENARIO(overlap) {
  char* block = block_of(64);
  memmove(opaque(block + 1), block, opaque(40));
  memcpy(opaque(block), block, opaque(40));
  memcpy(opaque(block + 1), block, opaque(40));
}

// CHECK-LABEL: == prebuilt_writes
// CHECK: found when the block was freed
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow
// CHECK: found at exit
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free
// CHECK: found at exit
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow
SCENARIO(prebuilt_writes) {
  char* overrun = opaque(new char[10]);
  prebuilt_store(overrun + 10, 1);
  delete[] overrun;
  char* freed = block_of(100);
  free(opaque(freed));
  prebuilt_store(freed + 50, 1);
  prebuilt_store(opaque(new char[1000]) - 1, 1);
}

// CHECK-LABEL: == prebuilt_write_found_at_reuse
// CHECK: about to be reused
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free
SCENARIO(prebuilt_write_found_at_reuse) {
  char* freed = block_of(100000);
  free(opaque(freed));
  prebuilt_store(freed + 50, 1);
  for (int round = 0; round < 1000; ++round) free(block_of(100000));
}

__attribute__((no_sanitize("address"))) NOINLINE char read_unchecked(const char* place) { return *place; }
__attribute__((no_sanitize("thread", "memory"))) NOINLINE char read_checked(const char* place) { return *place; }

// CHECK-LABEL: == attributes
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}} in read_checked
SCENARIO(attributes) {
  opaque(read_unchecked(block_of(4) + 4));
  opaque(read_checked(block_of(4) + 4));
}
