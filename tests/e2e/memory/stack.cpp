// Local variables: both ends, scopes and returns, and the ways in which a function can end.
// RUN: %native_cc -O1 -c %S/Inputs/prebuilt.c -o %t.o
// RUN: %cxx -O1 -w %s %t.o -o %t && %t 2>&1 | %expect %s
// RUN: %cxx -O0 -w %s %t.o -o %t.plain && %t.plain 2>&1 | %expect %s
// RUN: env OMNISAN_OPTIONS=detect_stack_errors=0 %t overflow scope returned 2>&1 | %expect %s --check-prefix=OFF
// RUN: %cxx -O1 -w -fno-omnisan=stack %s %t.o -o %t && %t scope 2>&1 | %expect %s --check-prefix=OFF
// OFF: exit 0
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

#include "Inputs/scenarios.h"

extern "C" void prebuilt_call(void (*)());

// CHECK-LABEL: == overflow
SCENARIO(overflow) {
  // CHECK: Write of size 1
  // CHECK: 0 bytes after the 10-byte local variable 'name' of overflow(){{.*}}stack.cpp:[[@LINE+1]]
  char name[10] = {};
  opaque(name)[10] = 1;
  // CHECK: SUMMARY: OmniSanitizer: stack-buffer-overflow {{.*}}stack.cpp:[[@LINE-1]]
  // CHECK: exit 66
}

// CHECK-LABEL: == underflow
// CHECK: 4 bytes before the 16-byte local variable 'counts'
// CHECK: SUMMARY: OmniSanitizer: stack-buffer-overflow
SCENARIO(underflow) {
  int counts[4] = {};
  opaque(counts[opaque(-1)]);
}

// CHECK-LABEL: == variable_length
// CHECK: 0 bytes after the 20-byte local variable
// CHECK: SUMMARY: OmniSanitizer: stack-buffer-overflow
// CHECK: 1 byte before the 7-byte local variable
// CHECK: SUMMARY: OmniSanitizer: stack-buffer-overflow
SCENARIO(variable_length) {
  int row[opaque(5)];
  opaque(row)[5] = 1;
  opaque(static_cast<char*>(alloca(opaque(7))))[-1] = 1;
}

// CHECK-LABEL: == scope
// CHECK: local variable 'inner'
// CHECK: SUMMARY: OmniSanitizer: stack-use-after-scope
SCENARIO(scope) {
  int* kept = nullptr;
  {
    int inner = 1;
    kept = opaque(&inner);
  }
  *opaque(kept) = 2;
}

int* escaped;
jmp_buf landing;
enum class Way { kReturn, kThrow, kJump };

NOINLINE void leave_by(Way way) {
  int local = 1;
  escaped = opaque(&local);
  if (way == Way::kThrow) throw 1;
  if (way == Way::kJump) longjmp(landing, 1);
}

// CHECK-LABEL: == returned
// CHECK: local variable 'local' of leave_by
// CHECK: SUMMARY: OmniSanitizer: stack-use-after-return
SCENARIO(returned) {
  leave_by(Way::kReturn);
  opaque(*escaped);
}

// CHECK-LABEL: == thrown_through_prebuilt_frame
// CHECK: SUMMARY: OmniSanitizer: stack-use-after-return
SCENARIO(thrown_through_prebuilt_frame) {
  try {
    prebuilt_call([] { leave_by(Way::kThrow); });
  } catch (int) {
    opaque(*escaped);
  }
}

// CHECK-LABEL: == jumped
// CHECK: SUMMARY: OmniSanitizer: stack-use-after-return
SCENARIO(jumped) {
  if (setjmp(landing) == 0) leave_by(Way::kJump);
  opaque(*escaped);
}

NOINLINE void fill_buffer(int /*signal*/ = 0) {
  char buffer[100];
  memset(opaque(buffer), 1, sizeof buffer);
}

// CHECK-LABEL: == correct_after_many_exits
// CHECK-NEXT: exit 0
SCENARIO(correct_after_many_exits) {
  int outer = 0;
  for (volatile int round = 0; round < 1000; round = round + 1) {
    if (setjmp(landing) == 0) prebuilt_call([] { leave_by(Way::kJump); });
    try {
      leave_by(Way::kThrow);
    } catch (int) {
      ++*opaque(&outer);
    }
    char row[opaque(round % 50 + 1)];
    opaque(row)[round % 50] = 1;
    fill_buffer();
  }
  REQUIRE(outer == 1000);
}

ucontext_t home, fiber;

// CHECK-LABEL: == fiber_and_signal_stack
// CHECK: local variable 'suspended'
// CHECK: SUMMARY: OmniSanitizer: stack-buffer-overflow
SCENARIO(fiber_and_signal_stack) {
  static char fiber_stack[1 << 18], signal_stack[1 << 18];
  const stack_t alternate{signal_stack, 0, sizeof signal_stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_handler = fill_buffer;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR1, &action, nullptr);
  getcontext(&fiber);
  fiber.uc_stack = {fiber_stack, 0, sizeof fiber_stack};
  fiber.uc_link = &home;
  const auto body = [] {
    int suspended[2] = {1, 2};
    escaped = opaque(suspended);
    swapcontext(&fiber, &home);
    REQUIRE(suspended[1] == 3);
  };
  makecontext(&fiber, body, 0);
  swapcontext(&home, &fiber);
  raise(SIGUSR1);
  escaped[1] = 3;
  opaque(escaped)[2] = 4;
  swapcontext(&home, &fiber);
}
