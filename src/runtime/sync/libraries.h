// Libraries that synchronise threads by means that we cannot see, such as atomics of their own.
//
// Each crossing of such a library's boundary counts as synchronisation: going in releases to the library's clock, and
// coming out, by a return or by a callback, acquires from it. While a thread is inside, the top of its shadow stack
// has kCallbackTag, which makes a callback announce itself. A thread that the library creates starts inside.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// What a call synchronises through. Either part may be zero.
struct LibraryCall {
  u32 library = 0;
  uptr address = 0;
};

// The number of the library whose name has this hash, or zero for zero. Thread-safe.
u32 library_number(u64 name);

void enter_library(Thread& thread, LibraryCall call);
void leave_library(Thread& thread, LibraryCall call);

// The same for the call that is under way, if any, which an exception or a long jump has ended.
void abandon_library(Thread& thread);

// Both run while the top of the shadow stack is the activation below the callback's.
void enter_callback(Thread& thread);
void leave_callback(Thread& thread);

}  // namespace omnisan
