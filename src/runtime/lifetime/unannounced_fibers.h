// Fibers whose stacks are switched by code that the runtime does not see, as in Boost.Context. Thread-safe.
//
// Such a fiber shows when a function starts far from the machine frame of its supposed caller. It is known by the
// machine frame of that function, and gets a shadow stack of its own. It has ended once another function starts so at
// the same place, or its stack is freed.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// For a function that starts at `machine_frame`, which is not near the innermost activation's. If it is the first on
// its stack, the top of the shadow stack moves to that stack's own.
void notice_stack_switch(Thread& thread, uptr machine_frame);

// Control has come back to the function of `activation`, on such a fiber, without the exits of those that it called.
void abandon_callees(Thread& thread, Activation& activation);

}  // namespace omnisan
