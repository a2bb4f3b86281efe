// Thread-local and inline variables have gaps, whichever object file's copy the linker keeps.
// RUN: %cxx -O1 -w -c %s -o %t.o && %cxx -O0 -w -DOTHER -c %s -o %t.other.o
// RUN: %cxx %t.other.o %t.o -Wl,--gc-sections -o %t && %t 2>&1 | %expect %s
// RUN: %cxx -O1 -w -DOTHER -fPIC -shared -fuse-ld=lld %s -o %t.so && %cxx %t.o %t.so -o %t && %t 2>&1 | %expect %s
// RUN: %native_cxx -O1 -w -DOTHER -c %s -o %t.other.o
// RUN: %cxx %t.other.o %t.o -o %t && %t one_copy 2>&1 | %expect %s --check-prefix=PREBUILT
// PREBUILT: exit 0
inline int shared[2] = {7, 8};
inline thread_local int own_shared[3] = {1, 2, 3};

template <int kSize>
char* buffer() {
  static char bytes[kSize];
  return bytes;
}

int sum_in_other_file();

#ifdef OTHER
thread_local char of_other_file[5];
int sum_in_other_file() { return shared[0] + own_shared[0] + buffer<9>()[0]; }
#else
#include <pthread.h>

#include <thread>

#include "Inputs/scenarios.h"

extern thread_local char of_other_file[5];

// CHECK-LABEL: == one_copy
// CHECK-NEXT: exit 0
SCENARIO(one_copy) {
  REQUIRE(sum_in_other_file() == 8);
  shared[0] = own_shared[0] = buffer<9>()[0] = 10;
  REQUIRE(sum_in_other_file() == 30);
}

// CHECK-LABEL: == inline_variables
// CHECK: 0 bytes after the 8-byte global variable 'shared'
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
// CHECK: 1 byte before the 9-byte global variable '{{.*}}buffer<9>()::bytes'
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
SCENARIO(inline_variables) {
  opaque(shared[opaque(2)]);
  opaque(buffer<9>()[opaque(-1)]);
}

// CHECK-LABEL: == thread_locals
// CHECK: 0 bytes after the 12-byte global variable 'own_shared'
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
// CHECK: 0 bytes after the 5-byte global variable 'of_other_file'
// CHECK: SUMMARY: OmniSanitizer: global-buffer-overflow
SCENARIO(thread_locals) {
  opaque(own_shared[opaque(3)]);
  std::thread([] { opaque(of_other_file[opaque(5)]); }).join();
}

// CHECK-LABEL: == stack_is_used_again
// CHECK-NEXT: exit 0
SCENARIO(stack_is_used_again) {
  alignas(4096) static char stack[1 << 20];
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  REQUIRE(pthread_create(&thread, &attributes, [](void* nothing) { return nothing; }, nullptr) == 0);
  pthread_join(thread, nullptr);
  memset(opaque(stack), 0, sizeof stack);
}
#endif
