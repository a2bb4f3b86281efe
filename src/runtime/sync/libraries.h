// Libraries that synchronise threads by means that we cannot see, such as atomics of their own.
//
// If a contract says that a library does, each crossing of its boundary counts as synchronisation: going in releases
// to the library's clock, and coming out, by a return or by a callback, acquires from it. If nothing describes the
// library, a crossing is only a possible order (thread/possible_order.h).
//
// While a thread is inside, the top of its shadow stack has kCallbackTag, which makes a callback announce itself. So
// has an empty shadow stack. A thread that the library creates starts inside.
#pragma once

#include "thread/crossings.h"

namespace omnisan {

// What a call synchronises through. Any part may be zero.
struct LibraryCall {
  u32 library = 0;
  uptr address = 0;
  const ForeignCode* undescribed = nullptr;
};

// The other half of Thread::library, which new threads do not inherit.
inline constinit thread_local uptr current_library_address = 0;

// The number of the library whose name has this hash, or zero for zero. Thread-safe.
u32 library_number(u64 name);

void enter_library(Thread& thread, LibraryCall call);
void leave_library(Thread& thread, LibraryCall call);

// Enters code that nothing describes, which is given `pointers`.
void enter_undescribed_code(Thread& thread, const ForeignCode& code, std::span<const uptr> pointers);

// The next two are for compiled code. They do what `enter_undescribed_code` and `leave_current_library` do, if that
// changes no clock, and otherwise nothing.

OMNISAN_INLINE bool try_enter_undescribed_code(Thread& thread, const ForeignCode& code, uptr first, uptr second) {
  if ((__omnisan_thread.top & kCallbackTag) != 0) return false;
  if (!code.has_atomics && (needs_exposing(first) || needs_exposing(second))) return false;
  if (!code.has_atomics && !tracking_races()) return true;
  if (!has_nothing_to_give(thread, code)) return false;
  thread.foreign_code = &code;
  __omnisan_thread.top |= kCallbackTag;
  return true;
}

OMNISAN_INLINE bool try_leave_undescribed_code(Thread& thread) {
  if (thread.library != 0 || current_library_address != 0 || thread.foreign_code == nullptr) return false;
  if (is_bottom(*top_activation()) || !try_come_out_unchanged(thread, *thread.foreign_code)) return false;
  thread.foreign_code = nullptr;
  __omnisan_thread.top &= ~kCallbackTag;
  return true;
}

// What a model knows of a thread that its library creates. Apart from this, the thread runs undescribed code.
struct Worker {
  uptr acquires_at = 0;  // when an outermost callback starts
  uptr releases_at = 0;  // when it ends
  // Nothing but its creation comes before its first callback.
  bool starts_alone = false;
};

// For the threads that this one creates.
inline constinit thread_local Worker next_worker;

// For a new thread, which is about to run the function at `address`.
void enter_first_function(Thread& thread, uptr address, Worker worker);

// Leaves the call that is under way, if any.
void leave_current_library(Thread& thread);

// Both run while the top of the shadow stack is the activation below the callback's.
void enter_callback(Thread& thread, uptr return_address);
void leave_callback(Thread& thread);

}  // namespace omnisan
