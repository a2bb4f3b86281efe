// Handlers that allocate or change errno: a finding only where they can interrupt what they disturb.
// RUN: %cxx -O1 -w %s -o %t && %t 2>&1 | %expect %s
// RUN: env TSAN_OPTIONS=report_bugs=0 %t interrupts 2>&1 | %expect %s --check-prefix=OFF
// RUN: echo signal:careless > %t.supp
// RUN: env TSAN_OPTIONS=suppressions=%t.supp %t interrupts 2>&1 | %expect %s --check-prefix=OFF
// OFF: exit 0
#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>

#include "Inputs/scenarios.h"

volatile sig_atomic_t has_run;

void allocate() { free(opaque(malloc(8))); }

void careless(int) {
  allocate();
  close(-1);
  has_run = 1;
}

void install_and_allocate(void (*handler)(int)) {
  signal(SIGUSR1, handler);
  allocate();
  errno = 0;
}

void have_signal_sent() {
  if (fork() == 0) _exit(kill(getppid(), SIGUSR1));
  while (wait(nullptr) < 0) continue;
}

// CHECK-LABEL: == interrupts
// CHECK: called by the handler of signal 10
// CHECK: could have interrupted
// CHECK: SUMMARY: OmniSanitizer: signal-unsafe-call
// CHECK: SUMMARY: OmniSanitizer: signal-spoils-errno {{.*}} in careless
SCENARIO(interrupts) {
  install_and_allocate(careless);
  have_signal_sent();
}

// CHECK-LABEL: == thread_never_allocates
// CHECK-NEXT: exit 0
SCENARIO(thread_never_allocates) {
  signal(SIGUSR1, [](int) { allocate(); });
  have_signal_sent();
}

// CHECK-LABEL: == chosen_moments
// CHECK-NEXT: exit 0
SCENARIO(chosen_moments) {
  install_and_allocate(careless);
  raise(SIGUSR1);
  errno = 0;
  kill(getpid(), SIGUSR1);

  sigset_t ours, none;
  sigemptyset(&none), sigemptyset(&ours), sigaddset(&ours, SIGUSR1);
  sigprocmask(SIG_BLOCK, &ours, nullptr);
  for (int way = 0; way < 3; ++way) {
    have_signal_sent();
    errno = has_run = 0;
    if (way == 0) sigsuspend(&none);
    if (way == 1) ppoll(nullptr, 0, nullptr, &none);
    if (way == 2) sigprocmask(SIG_UNBLOCK, &ours, nullptr);
    REQUIRE(has_run);
  }
}

// CHECK-LABEL: == handler_jumps_out
// CHECK-NEXT: exit 0
SCENARIO(handler_jumps_out) {
  static sigjmp_buf back;
  install_and_allocate([](int) { siglongjmp(back, 1); });
  if (sigsetjmp(back, 1) == 0) have_signal_sent();
  allocate();
}

// CHECK-LABEL: == handler_raises_again
// CHECK-NEXT: signal 10
SCENARIO(handler_raises_again) {
  install_and_allocate([](int number) { close(-1), signal(number, SIG_DFL), raise(number); });
  have_signal_sent();
}
