// A fault gets a report and then ends the process as it would have, unless the program handles it.
// RUN: %cxx -O1 -w %s -o %t && %t 2>&1 | %expect %s
// RUN: env OMNISAN_OPTIONS=handle_crashes=0 %t null_pointer division 2>&1 | %expect %s --check-prefix=OFF
// OFF: signal 11
// OFF: signal 8
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "Inputs/scenarios.h"

// CHECK-LABEL: == null_pointer
// CHECK: SEGV on address 0x8
// CHECK: Write at 0x8
// CHECK: null pointer
// CHECK: SUMMARY: OmniSanitizer: SEGV {{.*}}crashes.cpp:[[@LINE+2]]
// CHECK-NEXT: signal 11
SCENARIO(null_pointer) { opaque<long*>(nullptr)[1] = 1; }

// CHECK-LABEL: == wild_pointer
// CHECK: SEGV on address 0x300000001000
// CHECK: SUMMARY: OmniSanitizer: SEGV
SCENARIO(wild_pointer) { opaque(*opaque(reinterpret_cast<long*>(0x300000001000))); }

// CHECK-LABEL: == impossible_pointer
// CHECK: An impossible address was used
// CHECK: SUMMARY: OmniSanitizer: SEGV
SCENARIO(impossible_pointer) { opaque(*opaque(reinterpret_cast<long*>(0x4141414141414141))); }

// CHECK-LABEL: == constant
// CHECK: does not permit
// CHECK: limits[1], in the 8-byte global variable '{{.*}}limits'
// CHECK: SUMMARY: OmniSanitizer: SEGV
SCENARIO(constant) {
  static const int limits[2] = {1, 2};
  opaque(const_cast<int*>(limits))[1] = 3;
}

// CHECK-LABEL: == null_function
// CHECK: holds no code
// CHECK: in null_function()
// CHECK: SUMMARY: OmniSanitizer: SEGV
SCENARIO(null_function) { opaque(opaque<int (*)()>(nullptr)()); }

// CHECK-LABEL: == short_file
// CHECK: past the end of a mapped file
// CHECK: SUMMARY: OmniSanitizer: BUS
// CHECK-NEXT: signal 7
SCENARIO(short_file) { opaque(*static_cast<char*>(mmap(nullptr, 4096, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0))); }

// CHECK-LABEL: == division
// CHECK: divided by zero
// CHECK: SUMMARY: OmniSanitizer: FPE
// CHECK-NEXT: signal 8
SCENARIO(division) { opaque(opaque(7) / opaque(0)); }

// CHECK-LABEL: == trap
// CHECK: A trap was reached
// CHECK: SUMMARY: OmniSanitizer: ILL
// CHECK-NEXT: signal 4
SCENARIO(trap) { __builtin_trap(); }

NOINLINE void* recurse(void* argument) { return opaque(recurse(opaque(argument))); }

// CHECK-LABEL: == endless_recursion
// CHECK: stack of main thread T0 ran out
// CHECK: SUMMARY: OmniSanitizer: stack-overflow {{.*}} in recurse
SCENARIO(endless_recursion) { recurse(nullptr); }

// CHECK-LABEL: == endless_recursion_in_thread
// CHECK: stack of thread T1 ran out
// CHECK: SUMMARY: OmniSanitizer: stack-overflow {{.*}} in recurse
SCENARIO(endless_recursion_in_thread) {
  pthread_t thread;
  pthread_create(&thread, nullptr, recurse, nullptr);
  pthread_join(thread, nullptr);
}

// CHECK-LABEL: == own_handler
// CHECK-NEXT: exit 0
SCENARIO(own_handler) {
  static sigjmp_buf landing;
  REQUIRE(signal(SIGSEGV, [](int) { siglongjmp(landing, 1); }) == SIG_DFL);
  if (sigsetjmp(landing, 1) == 0) *opaque<int*>(nullptr) = 1;
}

// CHECK-LABEL: == own_signal_stack
// CHECK: SUMMARY: OmniSanitizer: stack-overflow
SCENARIO(own_signal_stack) {
  static char bytes[1 << 16];
  const stack_t own{bytes, 0, sizeof bytes};
  stack_t before{};
  REQUIRE(sigaltstack(&own, &before) == 0 && before.ss_flags == SS_DISABLE);
  REQUIRE(sigaltstack(&before, nullptr) == 0 && sigaltstack(nullptr, &before) == 0 && before.ss_flags == SS_DISABLE);
  recurse(nullptr);
}
