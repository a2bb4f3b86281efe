// Barriers: all that the threads of a round did before it happens before all that they do after it. Thread-safe.
//
// The state is not kept with the barrier's memory, which the first thread to leave may free.
#pragma once

#include "thread/thread.h"

namespace omnisan {

struct Barrier;

struct BarrierTicket {
  Barrier* barrier = nullptr;
  u64 round = 0;
};

void note_barrier_made(uptr address, u32 thread_count);
void note_barrier_destroyed(uptr address);

BarrierTicket arrive_at_barrier(Thread& thread, uptr address);
void leave_barrier(Thread& thread, BarrierTicket ticket);

}  // namespace omnisan
