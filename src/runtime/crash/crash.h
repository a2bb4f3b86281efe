// Explains a fault: its cause, and what lies at its address.
#pragma once

#include <ucontext.h>

#include <csignal>

#include "finding/finding.h"
#include "thread/thread.h"

namespace omnisan {

// For SIGSEGV, SIGBUS, SIGFPE and SIGILL.
void report_fault(const Thread& thread, Stack stack, const siginfo_t& info, const ucontext_t& context);

}  // namespace omnisan
