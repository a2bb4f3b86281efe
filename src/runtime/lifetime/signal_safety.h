// What a signal handler must not do to the code that it interrupts: enter the allocator again, or change errno.
//
// POSIX forbids a handler nothing that its thread could not be in the middle of. So an allocation in a handler is a
// finding only if the thread, too, has called the allocator since the handler was installed.
// Thread::heap_calls_are_watched is set until it has, and while a handler runs, so that all other allocations pay for
// one test.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// A run of a handler at a moment that the program did not choose.
struct Interruption {
  int signal = 0;  // zero for none
  uptr handler = 0;
  uptr interrupted_pc = 0;
  uptr return_address = 0;  // one that is on the stack for as long as the handler runs
  const Activation* interrupted = nullptr;
  bool could_interrupt_allocator = false;
};

void note_handler_installed(int signal);

// Handlers nest: the first returns what the second has to put back.
Interruption begin_interruption(Thread& thread, int signal, uptr handler, uptr interrupted_pc, uptr return_address);
void end_interruption(Thread& thread, const Interruption& outer);

// As the handler of the present interruption has returned.
void report_spoiled_errno(Thread& thread);

void check_heap_call(Thread& thread, Caller caller);

OMNISAN_INLINE void note_heap_call(Thread& thread, Caller caller) {
  if (thread.heap_calls_are_watched.load(std::memory_order_relaxed)) [[unlikely]]
    check_heap_call(thread, caller);
}

}  // namespace omnisan
