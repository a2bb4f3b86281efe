#include "entry/libc/faults.h"

#include "crash/crash.h"
#include "entry/in_runtime.h"
#include "entry/libc/signals.h"
#include "lifetime/allocation.h"
#include "platform/x86_64/signal_context.h"
#include "symbolize/symbolize.h"

namespace omnisan {
namespace {

// Handlers that the program has installed with SA_ONSTACK run here too.
struct SignalStack {
  u8 bytes[kMiB];
};

constinit PerThread<SignalStack> signal_stacks;

bool is_reported(int number) {
  switch (number) {
    case SIGSEGV: return options.handle_crashes && options.handle_segv;
    case SIGBUS: return options.handle_crashes && options.handle_sigbus;
    case SIGFPE: return options.handle_crashes && options.handle_sigfpe;
    case SIGILL: return options.handle_crashes && options.handle_sigill;
    case SIGABRT: return options.handle_abort;
    default: return false;
  }
}

void use_own_signal_stack(const Thread& thread) {
  stack_t present{};
  kernel::sigaltstack(nullptr, &present);
  if (!options.handle_crashes || (present.ss_flags & SS_DISABLE) == 0) return;
  const stack_t own{.ss_sp = &signal_stacks[thread], .ss_size = sizeof(SignalStack)};
  kernel::sigaltstack(&own, nullptr);
}

Stack stack_at(Thread& thread, const ucontext_t& context) {
  Stack unwound;
  unwound.resize(kMostFrames);
  unwound.truncate(unwind_stack_from(&context, unwound));
  if (unwound.size() > 1) return unwound;
  // After a wild jump, or on a smashed stack, the shadow stack still knows the callers.
  return frames_of(thread.stack_id({SavedRegisters(context).pc() + 1, 0, false}));
}

// The interrupted runtime may hold a lock that the report needs.
void end_process_if_stuck() {
  constexpr int kPatienceSeconds = 30;
  struct sigaction fallback{};
  fallback.sa_handler = SIG_DFL;
  real_sigaction(SIGALRM, &fallback, nullptr);
  set_signal_mask(kBlockableSignals & ~signal_bit(SIGALRM));
  kernel::alarm(kPatienceSeconds);
}

}  // namespace

bool is_watched(int number) { return number == SIGSEGV || is_reported(number); }

void prepare_for_faults(Thread& thread) { use_own_signal_stack(thread); }

void hide_own_signal_stack(const stack_t* wanted, stack_t* previous) {
  const Thread& thread = current_thread();
  if (previous != nullptr && previous->ss_sp == signal_stacks.find(thread)) *previous = {.ss_flags = SS_DISABLE};
  if (wanted != nullptr) use_own_signal_stack(thread);
}

bool recover_from_fault(const siginfo_t& info, const ucontext_t& context) {
  if (info.si_signo != SIGSEGV || !kLargeBlocks.contains(address_of(info.si_addr))) return false;
  const InRuntime inside;
  return recover_from_heap_fault(inside.thread, stack_at(inside.thread, context), address_of(info.si_addr),
                                 SavedRegisters(context).is_write_fault());
}

void report_crash(const siginfo_t& info, const ucontext_t& context) {
  if (!is_reported(info.si_signo)) return;
  const InRuntime inside;
  if (inside.nested) end_process_if_stuck();
  report_fault(inside.thread, stack_at(inside.thread, context), info, context);
}

}  // namespace omnisan
