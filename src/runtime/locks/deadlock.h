// Finds threads that wait for each other for ever. Only a thread that has waited for a while takes part, so a lock
// that is soon free costs nothing here. Thread-safe.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// A lock, or the end of a thread.
struct Awaited {
  uptr lock = 0;
  bool shared = false;
  ThreadId thread = kNoThread;
};

// Called again and again while the thread waits. Ends the process with a report if the wait can never end.
void note_still_waiting(Thread& thread, Caller caller, const Awaited& awaited);

// Called once, in place of that, before a wait that cannot be made in slices and that ends only with the lock taken.
void note_waiting_for_good(Thread& thread, Caller caller, const Awaited& awaited);

void note_wait_ended(const Thread& thread);

}  // namespace omnisan
