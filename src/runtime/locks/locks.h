// What taking and giving up a lock does to the clocks and to the thread's holds, and the misuse of locks.
#pragma once

#include "sync/object_access.h"

namespace omnisan {

enum LockFlags : u32 {
  kSharedLock = 1 << 0,
  // The caller would not have waited for ever, so this cannot close a cycle.
  kMayGiveUp = 1 << 1,
  // The program's own kind of lock, which its annotations describe.
  kAnnotatedLock = 1 << 2,
  // It turns an unlock by a stranger away with an error, as the program may expect.
  kRefusesStrangers = 1 << 3,
  // Foreign code takes it back for instrumented code, after a wait.
  kStaysInLockOrder = 1 << 4,
};

void note_locked(Thread& thread, Caller caller, uptr lock, u32 flags);

// Before the lock is given up. Returns the hold that ends, if the thread had one.
std::optional<Hold> note_unlocking(Thread& thread, Caller caller, uptr lock, u32 flags);

// Before a lock is destroyed.
void check_not_held(Thread& thread, Caller caller, uptr lock);

// A lock that is made anew or destroyed is no longer held.
void drop_holds(Thread& thread, uptr lock);

// The annotated locks of a fiber go with it from thread to thread.
void put_down_annotated_holds(Thread& thread, Vector<Hold>& kept);
void pick_up_holds(Thread& thread, Vector<Hold>& kept);

// False if the lock has ended, or another thread has given it up.
inline bool is_current(const Thread& thread, const Hold& hold) {
  const SyncObject* object = object_with(hold.identity);
  return object != nullptr && (hold.shared || __atomic_load_n(&object->holder, __ATOMIC_RELAXED) == thread.id);
}

struct Holder {
  ThreadId thread = kNoThread;
  StackId taken_at = 0;
  bool is_held = false;  // also if only by readers
};

Holder holder_of(uptr lock);

Evidence lock_evidence(Role role, ThreadId thread, uptr lock, StackId stack);

//  Foreign code is not reported: it may use a lock in ways that only its C library allows.
void report_misuse(Thread& thread, Caller caller, uptr lock, Remark what, Holder holder);

}  // namespace omnisan
