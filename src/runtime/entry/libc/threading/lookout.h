// Sees to it that a process whose threads all wait has one that wakes now and then, to look for a standstill.
//
// A wait for a lock or a thread is made in slices anyway. Other waits cannot be: a condition would lose a notification
// between two. So while no thread joins, one of those that wait is the *lookout*, which a timer's signal interrupts.
// The kernel resumes its wait, and the program sees nothing. A thread of the runtime's own would be simpler, but a
// program could count it, and could no longer call unshare.
#pragma once

#include <pthread.h>

#include "base/function_ref.h"
#include "thread/waits.h"

namespace omnisan {

// Runs `real_wait`, which has no time limit and may be cancelled. Call it outside the runtime.
int wait_under_watch(const Wait& wait, FunctionRef<int()> real_wait);

// Whether a system call that the program makes itself is such a wait.
bool may_watch_futex(const SystemCall& call);

// Before a notification. A thread that has woken another needs no timer for its next wait, since the other will wait or
// end later. That spares threads which take turns two system calls each time.
void note_waking(const pthread_cond_t* condition);

// The rest are called inside. For a sliced wait: at its start, and after each slice that ran out.
void start_wait(Thread& thread, const Wait& wait);
void renew_wait(Thread& thread, const Wait& wait);

// Also before a signal handler, which may sleep or never return. It does nothing if the thread does not wait.
void end_wait(Thread& thread);

// For a thread that ends, since it may be the last that ran.
void leave_a_lookout(Thread& thread);

// In the child of a fork.
void forget_waits();

}  // namespace omnisan
