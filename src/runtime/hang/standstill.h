// Tells when no thread of the process can ever run again.
//
// A thread that is merely slow never counts, so the answer does not rest on timing. Each thread that the kernel lists
// must sleep without a limit on a futex that no other process can wake, and must not have run at all between two
// looks. Only the threads that wake in order to look may have run; each of those must have waited in vain from start
// to end between the two.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// Called now and then by a thread that has just renewed its wait. `lookout` is the one that a timer wakes, if any.
// Ends the process with a report if it has come to a standstill. Thread-safe.
void look_for_standstill(Thread& self, const Thread* lookout);

// In the child of a fork.
void forget_standstill();

}  // namespace omnisan
