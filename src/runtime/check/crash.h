// Explains a fault: its cause, and what lies at its address.
#pragma once

#include <ucontext.h>

#include <csignal>

#include "report/finding.h"
#include "thread/thread.h"

namespace omnisan {

inline bool is_write_fault(const ucontext_t& context) { return (context.uc_mcontext.gregs[REG_ERR] & 2) != 0; }

// For SIGSEGV, SIGBUS, SIGFPE and SIGILL.
void report_fault(const Thread& thread, Stack stack, const siginfo_t& info, const ucontext_t& context);

}  // namespace omnisan
