// What other files need from the interposed thread functions.
#pragma once

#include "abi/types.h"

namespace omnisan {

void start_threads();

// Asks to be told when this thread faults or begins to exit.
void watch_thread();

// Releases at `address` when this thread exits, before any library's destructor of thread-specific data runs.
void release_at_thread_exit(uptr address);

}  // namespace omnisan
