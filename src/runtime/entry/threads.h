// What other files need from the interposed thread functions.
#pragma once

#include "abi/types.h"

namespace omnisan {

void start_threads();

// Asks to be told when this thread faults or begins to exit.
void watch_thread();

// Releases at `address` when this thread exits, before any library's destructor of thread-specific data runs.
void release_at_thread_exit(uptr address);

// The end of the mapping that holds the stack and the thread-local storage of this thread, if it is not the first.
uptr end_of_own_stack();

}  // namespace omnisan
