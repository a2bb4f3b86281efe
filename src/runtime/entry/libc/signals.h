// What other files need from the handling of signals.
#pragma once

#include <csignal>

#include "base/system_call.h"
#include "platform/glibc/threads.h"

namespace omnisan {

// Installs the runtime's handler for faults.
void start_signals();

// One that takes only the number can be called like this too.
using SignalHandler = void (*)(int, siginfo_t*, void*);

// What sigaction does for the program.
int change_disposition(int number, const struct sigaction* action, struct sigaction* previous);

// For a handler that the kernel has called. Runs `handler` now, or as the thread leaves the runtime.
void run_outside_runtime(SignalHandler handler, siginfo_t* info, void* context);

int real_sigaction(int number, const struct sigaction* action, struct sigaction* previous);

// In the child of a fork.
void note_new_process();

// False in a child of vfork, which shares our memory and must leave it alone.
bool is_own_process();

// Returns the mask before. Bit 0 is signal 1.
inline u64 set_signal_mask(u64 mask) {
  u64 previous = 0;
  kernel::rt_sigprocmask(SIG_SETMASK, &mask, &previous, sizeof mask);
  return previous;
}

constexpr u64 signal_bit(int number) { return u64{1} << (number - 1); }

// All but the faults, which the kernel would make fatal, and the C library's two, which it must always get.
inline constexpr u64 kBlockableSignals =
    ~(signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) | signal_bit(SIGILL) | signal_bit(SIGTRAP) |
      signal_bit(SIGSYS) | signal_bit(glibc::kCancelSignal) | signal_bit(glibc::kSetIdSignal));

class AllSignalsBlocked {
 public:
  AllSignalsBlocked() : previous(set_signal_mask(kBlockableSignals)) {}
  ~AllSignalsBlocked() { set_signal_mask(previous); }
  AllSignalsBlocked(const AllSignalsBlocked&) = delete;
  AllSignalsBlocked& operator=(const AllSignalsBlocked&) = delete;

  const u64 previous;
};

}  // namespace omnisan
