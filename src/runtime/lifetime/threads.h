// The end of a thread's life: it is joined once, or else detached. Thread-safe.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// Before it starts.
void note_thread_created(const Thread& created, Caller caller, StackId stack, bool detached);

// On the thread itself.
void note_thread_ending(const Thread& thread);

// Each comes before the call, and reports its misuse. False if the handle names no thread any more, so that the call
// would touch freed memory.
bool note_joining(Thread& thread, Caller caller, uptr handle);
bool note_detaching(Thread& thread, Caller caller, uptr handle);

void note_joined(Thread& thread, Caller caller, uptr handle);

// In the child of a fork, where the handles of the threads that stayed in the parent name nothing.
void forget_joins_of_parent();

// At exit: one finding for each stack that created threads which have ended and still wait for their join.
void report_thread_leaks();

}  // namespace omnisan
