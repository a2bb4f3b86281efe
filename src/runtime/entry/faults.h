// Faults of the program's instructions.
#pragma once

#include <csignal>

#include "thread/thread.h"

namespace omnisan {

// The runtime sees these even where the program has no handler.
bool is_watched(int number);

// Called on each thread as it starts.
void prepare_for_faults(Thread& thread);

// Before any handler of the program. True if the fault was a finding from which the program can go on.
bool recover_from_fault(const siginfo_t& info, const ucontext_t& context);

// For a fault that the program does not handle. If it returns, the signal ends the process.
void report_crash(const siginfo_t& info, const ucontext_t& context);

}  // namespace omnisan
