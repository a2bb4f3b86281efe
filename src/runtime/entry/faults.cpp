#include "entry/faults.h"

#include "check/allocation.h"
#include "entry/in_runtime.h"
#include "symbolize/symbolize.h"

namespace omnisan {

bool is_watched(int number) { return number == SIGSEGV; }

void prepare_for_faults(Thread& /*thread*/) {}

bool recover_from_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_signo != SIGSEGV || !kLargeBlocks.contains(address_of(info.si_addr))) return false;
  const InRuntime inside;
  Stack stack;
  stack.resize(kMostFrames);
  stack.truncate(unwind_stack_from(&context, stack));
  const bool writes = (context.uc_mcontext.gregs[REG_ERR] & 2) != 0;
  return recover_from_heap_fault(inside.thread, std::move(stack), address_of(info.si_addr), writes);
}

void report_crash(const siginfo_t& /*info*/, const ucontext_t& /*context*/) {}

}  // namespace omnisan
