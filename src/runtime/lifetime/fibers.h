// The shadow stacks of the fibers that makecontext makes. A fiber's accesses count as those of the thread that runs
// it. Thread-safe.
#pragma once

#include "thread/thread.h"

namespace omnisan {

struct Fiber;

// The fiber that had this stack before can never go on, and its local variables end.
Fiber* make_fiber(Thread& thread, Range machine_stack);

// On the fiber's stack, before its function.
void start_fiber(Thread& thread, Fiber& fiber);

// Control has come to the function of `activation`. If that is on another shadow stack than the thread's top, it makes
// the top that stack's innermost function.
void resume_stack_of(Thread& thread, Activation* activation);

// The machine stack that belongs to the thread's present shadow stack.
Range running_stack(const Thread& thread);

}  // namespace omnisan
