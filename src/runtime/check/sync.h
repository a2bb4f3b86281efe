// Happens-before: what locks, atomics and fences do to the clocks, by the C++ memory model.
#pragma once

#include "check/access.h"

namespace omnisan {

// An edge from each release at an address to each later acquire there. The address is only a name: these check no
// access. It must lie in addressable program memory, and the edge ends with that memory.
void release_at(Thread& thread, uptr address);
void acquire_at(Thread& thread, uptr address);

// The same for something that has no address.
class SharedClock {
 public:
  void release(Thread& thread);
  void acquire(Thread& thread);

 private:
  SpinLock lock_;
  VectorClock clock_;
};

// After a lock was taken, and before it is given up.
void note_locked(Thread& thread, Caller caller, uptr lock, bool shared);
void note_unlocking(Thread& thread, Caller caller, uptr lock);

// Making or destroying a lock, a semaphore or the like, of `size` bytes.
void note_lock_reset(Thread& thread, Caller caller, uptr lock, usize size);

// The instruction runs between these two, while its word is locked, so that the clocks follow the order of the
// values. The result of the first is for the second.
u64 begin_atomic(Thread& thread, const Access& access);
void end_atomic(Thread& thread, const Access& access, u64 begun);

void note_fence(Thread& thread, u32 atomic_flags);

}  // namespace omnisan
