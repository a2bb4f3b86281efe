// <sanitizer/asan_interface.h>, <sanitizer/allocator_interface.h>, and the annotations of containers and fibers.
// RUN: %cxx -O1 -w %s -o %t && env OMNISAN_OPTIONS=detect_container_overflow=1 %t 2>&1 | %expect %s
// RUN: %t container 2>&1 | %expect %s --check-prefix=DEFAULT
// DEFAULT: exit 0
#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>

#include "Inputs/scenarios.h"

// CHECK-LABEL: == pool
// CHECK: 13 bytes inside the 64-byte heap block
// CHECK: SUMMARY: OmniSanitizer: use-after-poison
// CHECK: local variable 'local'
// CHECK: SUMMARY: OmniSanitizer: use-after-poison
// CHECK: exit 66
SCENARIO(pool) {
  char* pool = opaque(new char[64]{});
  ASAN_POISON_MEMORY_REGION(pool, 64);
  ASAN_UNPOISON_MEMORY_REGION(pool + 3, 10);
  memset(pool + 3, 1, opaque(10));
  if (__asan_region_is_poisoned(pool + 3, 20) == pool + 13 && __asan_address_is_poisoned(pool + 2)) opaque(pool[13]);
  delete[] pool;
  char local[16] = {};
  ASAN_POISON_MEMORY_REGION(local + 8, 8);
  opaque(local[opaque(9)]);
}

// CHECK-LABEL: == container
// CHECK: 10 bytes inside
// CHECK: SUMMARY: OmniSanitizer: container-overflow
// CHECK: 19 bytes inside
// CHECK: SUMMARY: OmniSanitizer: container-overflow
SCENARIO(container) {
  char* one = opaque(static_cast<char*>(calloc(1, 64)));
  __sanitizer_annotate_contiguous_container(one, one + 64, one + 64, one + 5);
  __sanitizer_annotate_contiguous_container(one, one + 64, one + 5, one + 10);
  if (__sanitizer_verify_contiguous_container(one, one + 10, one + 64)) opaque(one[9] + one[10]);
  char* two = opaque(static_cast<char*>(calloc(1, 64)));
  __sanitizer_annotate_double_ended_contiguous_container(two, two + 64, two, two + 64, two + 20, two + 30);
  if (__sanitizer_verify_double_ended_contiguous_container(two, two + 20, two + 30, two + 64))
    opaque(two[19] + two[20]);
  free(one);
  free(two);
}

int counters[3];

// CHECK-LABEL: == questions
// CHECK-NEXT: 2 bytes inside the 40-byte heap block
// CHECK: exit 0
SCENARIO(questions) {
  char name[8];
  void* begin;
  size_t size;
  REQUIRE(strcmp(__asan_locate_address(counters + 1, name, sizeof name, &begin, &size), "global") == 0);
  REQUIRE(strcmp(name, "counter") == 0 && begin == counters && size == sizeof counters);
  REQUIRE(__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), name, &begin, nullptr) && begin < name);
  const size_t before = __sanitizer_get_current_allocated_bytes();
  char* block = opaque(static_cast<char*>(malloc(40)));
  REQUIRE(__sanitizer_get_current_allocated_bytes() == before + 40 && __sanitizer_get_heap_size() > before + 40);
  REQUIRE(__sanitizer_get_ownership(block) && !__sanitizer_get_ownership(block + 1));
  REQUIRE(__sanitizer_get_allocated_size(block) == 40 && __sanitizer_get_allocated_begin(block + 39) == block);
  __asan_describe_address(block + 2);
  void* trace[8];
  int thread;
  REQUIRE(__asan_get_alloc_stack(block, trace, 8, &thread) >= 2 && thread == 0);
  REQUIRE(__asan_get_free_stack(block, trace, 8, &thread) == 0);
  free(opaque(block));
  REQUIRE(__asan_get_free_stack(block, trace, 8, &thread) >= 2 && !__sanitizer_get_ownership(block));
}

// CHECK-LABEL: == report_callback
// CHECK: SUMMARY: OmniSanitizer: heap-buffer-overflow
// CHECK: heap-buffer-overflow, write 1, size 2, text 1
SCENARIO(report_callback) {
  static volatile bool has_text;
  __asan_set_error_report_callback([](const char* text) { has_text = strstr(text, "Write of size 2") != nullptr; });
  REQUIRE(!__asan_report_present());
  short* block = opaque(new short[2]);
  opaque(block)[2] = 1;
  delete[] opaque(block);
  fprintf(stderr, "%s, write %d, size %zu, text %d\n", __asan_get_report_description(), __asan_get_report_access_type(),
          __asan_get_report_access_size(), has_text);
}

// CHECK-LABEL: == hooks
// CHECK-NEXT: exit 0
SCENARIO(hooks) {
  static volatile size_t balance;
  const auto allocated = [](const volatile void*, size_t size) { balance = balance + size; };
  const auto releasing = [](const volatile void* block) { balance = balance - __sanitizer_get_allocated_size(block); };
  REQUIRE(__sanitizer_install_malloc_and_free_hooks(allocated, releasing) == 1);
  void* block = opaque(realloc(opaque(malloc(5)), 7));
  long* number = opaque(new long);
  REQUIRE(balance == 15);
  free(block);
  delete number;
  REQUIRE(opaque(0) + balance == 0);
}

// CHECK-LABEL: == fibers
// CHECK-NEXT: exit 0
SCENARIO(fibers) {
  static char stack[4096];
  void* saved;
  const void* bottom;
  size_t size;
  __sanitizer_start_switch_fiber(&saved, stack, sizeof stack);
  __sanitizer_finish_switch_fiber(nullptr, &bottom, &size);
  REQUIRE(static_cast<size_t>(static_cast<char*>(__builtin_frame_address(0)) - static_cast<const char*>(bottom)) <
          size);
  __sanitizer_start_switch_fiber(nullptr, bottom, size);
  __sanitizer_finish_switch_fiber(saved, &bottom, &size);
  REQUIRE(bottom == stack && size == sizeof stack);
}
