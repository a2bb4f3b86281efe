// RUN: %cc %s -o %t && env ASAN_OPTIONS=detect_container_overflow=1 %t 2>&1 | FileCheck %s
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

void __sanitizer_copy_contiguous_container_annotations(const void*, const void*, const void*, const void*);

char* blocks[4];

void allocate_large(void) { blocks[0] = malloc(3000000); }

void allocate_small(void) {
  for (int index = 1; index < 4; ++index) blocks[index] = malloc(300000);
}

int main(void) {
  allocate_small();
  allocate_large();
  __sanitizer_print_memory_profile(90, 10);
  // CHECK: Live heap: 39{{[0-9]+}} bytes
  // CHECK-NEXT: 3000000 bytes (76%) in 1 block(s) from:
  // CHECK: in allocate_large
  // CHECK: 900000 bytes (23%) in 3 block(s) from:
  // CHECK: in allocate_small
  __sanitizer_print_memory_profile(50, 10);
  // CHECK: in allocate_large
  // CHECK-NOT: in allocate_small

  char* storage = blocks[1];
  __sanitizer_annotate_contiguous_container(storage, storage + 32, storage + 32, storage + 5);
  __sanitizer_copy_contiguous_container_annotations(storage, storage + 32, storage + 8, storage + 40);
  assert(__sanitizer_verify_contiguous_container(storage + 8, storage + 13, storage + 40));
  assert(__asan_address_is_poisoned(storage + 13) && !__asan_address_is_poisoned(storage + 40));
}
