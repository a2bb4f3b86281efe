// Follows a schedule, and seeks suspects for `omnisan explore`. In a plain run nothing here is called.
//
// A thread announces each step before it makes it: its locks and frees by a call, and its accesses by the detour that
// makes every quick way into the runtime give up (Thread::detours). An access that passes inline is not announced, but
// the same thread has then announced one like it since its last release.
#pragma once

#include "schedule/schedule.h"
#include "thread/access.h"

namespace omnisan {

using schedule::Step;

inline constinit bool is_exploring = false;

// `path` may be null. A schedule that cannot be read ends the process, unless it is one of `omnisan explore`'s own.
void start_exploring(const char* path, bool is_under_run);

namespace explore {

// All are called inside the runtime, with none of its locks held, and may hold the thread back.
void announce(Thread& thread, Step step, Caller caller, Range range);
void announce_access(Thread& thread, const Access& access);
void announce_free(Thread& thread, Caller caller, uptr address);
void announce_exit(Thread& thread);

// False if the schedule only seeks suspects.
bool may_hold();

// The edges that every schedule has.
void note_created(Thread& creator, Thread& created);
void note_joined(Thread& joiner, const Thread& joined);
void note_barrier_passed(Thread& thread);

// In the child of a fork.
void forget_other_threads();

}  // namespace explore

OMNISAN_INLINE bool announces_accesses(const Thread& thread) {
  return (thread.detours.load(std::memory_order_relaxed) & Thread::kAnnouncing) != 0;
}

}  // namespace omnisan
