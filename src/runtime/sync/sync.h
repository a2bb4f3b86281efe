// Happens-before edges that are neither locks nor atomics.
#pragma once

#include "access/access.h"

namespace omnisan {

// An edge from each release at an address to each later acquire there. The address is only a name, and may be any
// number: these check no access. In program memory the edge ends with that memory, or when it is overwritten.
void release_at(Thread& thread, uptr address);
void acquire_at(Thread& thread, uptr address);

// The same release, for a name at which the program goes on writing.
void release_at_name(Thread& thread, uptr address);

// The same for a semaphore or the like, whose use is checked.
void release_through(Thread& thread, Caller caller, uptr object);
void acquire_through(Thread& thread, Caller caller, uptr object);

// The same for something that has no address.
class SharedClock {
 public:
  void release(Thread& thread);
  void acquire(Thread& thread);

 private:
  SpinLock<LockRank::kSharedClock> lock_;
  VectorClock clock_ OMNISAN_GUARDED_BY(lock_);
};

// A use that is no edge, as that of a condition variable.
void note_object_used(Thread& thread, Caller caller, uptr object);

// Making or destroying a lock, a semaphore or the like.
void note_object_reset(Thread& thread, Caller caller, Range object);

}  // namespace omnisan
