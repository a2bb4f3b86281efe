// Faults of the program's instructions.
#pragma once

#include <csignal>

#include "thread/thread.h"

namespace omnisan {

// The runtime sees these even where the program has no handler.
bool is_watched(int number);

// Called on each thread as it starts.
void prepare_for_faults(Thread& thread);

// After a call of sigaltstack has succeeded. The runtime's signal stack stands in while the program has none, and
// the program is told that there is none.
void hide_own_signal_stack(const stack_t* wanted, stack_t* previous);

// Before any handler of the program. True if the fault was a finding from which the program can go on.
bool recover_from_fault(const siginfo_t& info, const ucontext_t& context);

// For a fault that the program does not handle. If it returns, the signal ends the process.
void report_crash(const siginfo_t& info, const ucontext_t& context);

}  // namespace omnisan
