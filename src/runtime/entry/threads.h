// What other files need from the interposed thread functions.
#pragma once

#include "abi/types.h"

namespace omnisan {

void start_threads();

// Asks to be told when this thread faults or begins to exit.
void watch_thread();

// The end of the mapping that holds the stack and the thread-local storage of this thread, if it is not the first.
uptr end_of_own_stack();

}  // namespace omnisan
