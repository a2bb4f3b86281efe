// expect: clean
// signal, sigset and ssignal each give back the handler that another has set, and siginterrupt can be taken back.
#define _GNU_SOURCE
#include <signal.h>
#include <stddef.h>

#pragma clang diagnostic ignored "-Wdeprecated-declarations"

static volatile sig_atomic_t calls;

static void first(int number) { calls += 1; }
static void second(int number) { calls += 10; }

static int restarts(int number) {
  struct sigaction action;
  sigaction(number, NULL, &action);
  return (action.sa_flags & SA_RESTART) != 0;
}

int main(void) {
  signal(SIGUSR1, first);
  if (sigset(SIGUSR1, SIG_HOLD) != first) return 1;
  raise(SIGUSR1);
  if (calls != 0 || sigset(SIGUSR1, second) != SIG_HOLD || calls != 10) return 2;
  siginterrupt(SIGUSR1, 1);
  if (ssignal(SIGUSR1, first) != second || restarts(SIGUSR1)) return 3;
  siginterrupt(SIGUSR1, 0);
  return signal(SIGUSR1, second) != first || !restarts(SIGUSR1);
}
