// File descriptors: data that is sent through one orders the threads at its two ends, and a close races with any use
// that does not happen before it. Thread-safe.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// `is_private` says that only this descriptor and its copies lead to the object, which the kernel does not tell apart
// from others of its kind.
void note_opened(Thread& thread, Caller caller, int descriptor, bool is_private);

// A signalfd gets its data from the threads that send signals.
void note_opened_for_signals(Thread& thread, Caller caller, int descriptor);
void note_sending_signal(Thread& thread);

// After a dup. If `copy` was open, replacing it counts as a use, since it stays open for other threads.
void note_copied(Thread& thread, Caller caller, int original, int copy);

// Before the call.
void note_used(Thread& thread, Caller caller, int descriptor);
void note_sending(Thread& thread, Caller caller, int descriptor);
void note_watching(Thread& thread, Caller caller, int epoll, int watched);
void note_closing(Thread& thread, Caller caller, int descriptor);

// After the call.
void note_received(Thread& thread, int descriptor);
void note_found_closed(Thread& thread, Caller caller, int descriptor);

// They are closed in one go, without a check.
void forget_descriptors(u32 first, u32 last);

}  // namespace omnisan
