// Finds pairs of steps by two threads that conflict, and that another schedule may put in the other order. Thread-safe.
//
// It is only a guide for later runs, so it may forget a step, and may name a pair that is ordered after all.
#pragma once

#include "explore/event.h"

namespace omnisan::explore {

void start_suspects();

// Each step that takes a lock must come here, since the steps under the lock are held back before it.
void note_lock_step(Thread& thread, const Event& event);

// Compares the step with the latest ones on the same bytes, and adds it to them.
void seek_suspects(Thread& thread, const Event& event);

// What comes before the thread's next step in every schedule: by creation, a join or a barrier.
VectorClock& firm_clock(const Thread& thread);

}  // namespace omnisan::explore
