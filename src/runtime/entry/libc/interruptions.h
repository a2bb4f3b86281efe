// Tells the signals that come at a moment of the program's choosing from those that interrupt it, and checks the
// handlers of the latter.
#pragma once

#include <csignal>

#include "base/function_ref.h"
#include "thread/thread.h"

namespace omnisan {

// Before a thread of this process sends a signal.
void note_signal_sender(const Thread& thread, int number);

// `run` calls the handler at `handler`.
void run_checked(uptr handler, const siginfo_t& info, ucontext_t& context, FunctionRef<void()> run);

}  // namespace omnisan
