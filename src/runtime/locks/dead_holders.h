// The order between a thread that dies with a robust mutex and the thread that takes it over.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// As the thread ends. Its clock may be gone by the time that another gets the lock.
void release_held_locks(Thread& thread);

// For a thread that has got EOWNERDEAD. This adds what the holder's last destructors did.
void come_after_dead_holder(Thread& thread, uptr lock);

}  // namespace omnisan
