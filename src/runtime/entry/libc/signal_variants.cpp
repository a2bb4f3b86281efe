// The older ways to set a signal's handler. The C library's own would pass our sigaction by.
#include <cerrno>

#include "entry/interpose.h"
#include "entry/libc/signals.h"

namespace omnisan {
namespace {

// The signals for which siginterrupt has turned restarting off.
constinit std::atomic<u64> interrupting_signals{0};

u64 bit_if_valid(int number) { return number > 0 && number < NSIG ? signal_bit(number) : 0; }

sighandler_t change_handler(int number, sighandler_t handler, int flags) {
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  if (handler == SIG_ERR) errno = EINVAL;
  return handler != SIG_ERR && change_disposition(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

}  // namespace

OMNISAN_DEFINE(sighandler_t, signal, int number, sighandler_t handler) {
  return change_handler(number, handler, (interrupting_signals & bit_if_valid(number)) != 0 ? 0 : SA_RESTART);
}
OMNISAN_DEFINE(sighandler_t, bsd_signal, int number, sighandler_t handler) { return own_signal(number, handler); }
OMNISAN_DEFINE(sighandler_t, ssignal, int number, sighandler_t handler) { return own_signal(number, handler); }

// What signal means in strict ISO C.
OMNISAN_DEFINE(sighandler_t, __sysv_signal, int number, sighandler_t handler) {
  return change_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

OMNISAN_DEFINE(sighandler_t, sysv_signal, int number, sighandler_t handler) {
  return own___sysv_signal(number, handler);
}

OMNISAN_DEFINE(int, siginterrupt, int number, int interrupts) {
  struct sigaction action{};
  if (change_disposition(number, nullptr, &action) != 0) return -1;
  if (interrupts != 0) {
    interrupting_signals |= signal_bit(number);
    action.sa_flags &= ~SA_RESTART;
  } else {
    interrupting_signals &= ~signal_bit(number);
    action.sa_flags |= SA_RESTART;
  }
  return change_disposition(number, &action, nullptr);
}

OMNISAN_DEFINE(sighandler_t, sigset, int number, sighandler_t handler) {
  struct sigaction action{};
  if (change_disposition(number, nullptr, &action) != 0) return SIG_ERR;
  if (handler != SIG_HOLD && change_handler(number, handler, 0) == SIG_ERR) return SIG_ERR;
  const u64 bit = signal_bit(number);
  u64 blocked = 0;
  kernel::rt_sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &bit, &blocked, sizeof bit);
  return (blocked & bit) != 0 ? SIG_HOLD : action.sa_handler;
}

}  // namespace omnisan
