// Keeps all other threads out of the runtime. While they are, none holds a lock of the runtime and all of its data
// is whole, which is what a fork needs.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// Held from the pause to its end, and by a thread that sets up its Thread, before it can mark itself busy.
inline constinit SpinLock<LockRank::kPause> pause_lock;

// `self` must not be busy. Returns once no other thread is.
void pause_other_threads(Thread& self) OMNISAN_LOCKS(pause_lock);
void resume_other_threads() OMNISAN_UNLOCKS(pause_lock);

// For work that can be put off. `self` may be busy, but holds no lock. Gives up if the others are slow to leave.
bool try_pause_other_threads(Thread& self) OMNISAN_TRIES_LOCK(pause_lock);

// For a thread that has just marked itself busy, and may be paused.
OMNISAN_KEEPS_REGISTERS void wait_out_pause(Thread& self);

}  // namespace omnisan
