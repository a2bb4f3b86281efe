#include "lifetime/signal_safety.h"

#include <csignal>

#include "address/describe.h"
#include "report/reporter.h"
#include "symbolize/symbolize.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

struct HeapCall {
  StackId stack = 0;
  u64 installations_before = 0;
};

constinit std::atomic<u64> handler_installations{0};
constinit std::atomic<u64> installed_as[NSIG];  // the count that its installation made

constinit thread_local Interruption interruption;
constinit thread_local HeapCall heap_call_outside;

void watch_heap_calls(Thread& thread, bool watched) {
  thread.heap_calls_are_watched.store(watched, std::memory_order_relaxed);
}

// A handler may have left by a long jump or an exception, which only the stack shows.
bool is_still_in_handler() {
  if (interruption.signal == 0) return false;
  uptr frames[kMostFrames];
  return std::ranges::count(std::span(frames, unwind_stack(frames)), interruption.return_address) != 0;
}

void report_unsafe_call(const Thread& thread, Stack stack) {
  if (!is_first_occurrence(Kind::kSignalUnsafeCall, interruption.handler)) return;
  Finding finding{.kind = Kind::kSignalUnsafeCall};
  finding.add({.role = Role::kRemark,
               .thread = thread.id,
               .stack = std::move(stack),
               .remark = Remark::kHeapCallInHandler,
               .number = static_cast<u64>(interruption.signal)});
  finding.add(
      {.role = Role::kRemark, .stack = frames_of(heap_call_outside.stack), .remark = Remark::kHeapCallOutsideHandler});
  submit(finding);
}

}  // namespace

void note_handler_installed(int signal) {
  installed_as[signal] = ++handler_installations;
  if (options.detect_signal_unsafe_calls)
    thread_registry.for_each([](Thread& thread) { watch_heap_calls(thread, true); });
}

Interruption begin_interruption(Thread& thread, int signal, uptr handler, uptr interrupted_pc, uptr return_address) {
  const bool could_interrupt_allocator = heap_call_outside.installations_before >= installed_as[signal];
  if (options.detect_signal_unsafe_calls) watch_heap_calls(thread, true);
  return std::exchange(interruption,
                       {signal, handler, interrupted_pc, return_address, top_activation(), could_interrupt_allocator});
}

void end_interruption(Thread& thread, const Interruption& outer) {
  interruption = outer;
  if (options.detect_signal_unsafe_calls) watch_heap_calls(thread, true);
}

void report_spoiled_errno(Thread& thread) {
  if (interruption.signal == 0 || !is_first_occurrence(Kind::kSignalSpoilsErrno, interruption.handler)) return;
  Finding finding{.kind = Kind::kSignalSpoilsErrno};
  finding
      .add({.role = Role::kRemark,
            .thread = thread.id,
            .remark = Remark::kErrnoChanged,
            .number = static_cast<u64>(interruption.signal)})
      .stack.push_back(interruption.handler + 1);
  finding.add({.role = Role::kRemark,
               .stack = thread.full_stack({interruption.interrupted_pc + 1, 0, false}),
               .remark = Remark::kInterruptedHere});
  submit(finding);
}

void check_heap_call(Thread& thread, Caller caller) {
  if (!is_still_in_handler()) {
    interruption = {};
    heap_call_outside = {thread.stack_id(caller), handler_installations};
  } else if (interruption.could_interrupt_allocator && top_activation() > interruption.interrupted) {
    report_unsafe_call(thread, thread.full_stack(caller));
  }
  // Only a handler's first call counts: it may well go on to free all that the program has.
  watch_heap_calls(thread, false);
}

}  // namespace omnisan
