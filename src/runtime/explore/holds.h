// Holds threads back as a schedule says, one at a time. One that comes earlier in it ends a later one. Thread-safe.
//
// A hold goes through these stages:
//   1. The thread stands by, before its step, until another announces the step that it waits for.
//   2. It stands by until that one announces a further step, by which the first has been made.
//   3. It goes on. The other, once it holds no lock, stands by until the held thread has left its critical section.
//      Otherwise the other's next release could order the two again, or undo what the held one is to meet.
// Each stage has a time limit, and ends at once if no other thread can run.
#pragma once

#include "explore/event.h"

namespace omnisan::explore {

// The schedule must last.
void start_holds(const schedule::Schedule& schedule);

bool has_holds();

void steer(Thread& thread, const Event& event);

// For the thread that ends the process: lets a thread that is held make its step first.
void let_held_thread_finish(Thread& thread);

// Adds where threads were held, and how to replay that.
void add_holds_to(Finding& finding);

// In the child of a fork.
void forget_holds();

}  // namespace omnisan::explore
