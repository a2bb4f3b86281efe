#include "entry/models/library_locks.h"

#include "locks/deadlock.h"
#include "sync/sync.h"

namespace omnisan {

void note_taken(Caller caller, uptr lock, u32 flags) {
  in_runtime([&](Thread& thread) { note_locked(thread, caller, lock, flags); });
}

std::optional<u32> note_giving_up(Caller caller, uptr lock, u32 flags) {
  std::optional<Hold> ended;
  in_runtime([&](Thread& thread) { ended = note_unlocking(thread, caller, lock, flags); });
  if (!ended) return std::nullopt;
  return (ended->annotated ? kAnnotatedLock : 0U) | (ended->shared ? kSharedLock : 0U) |
         (ended->in_lock_order ? kStaysInLockOrder : 0U);
}

uptr forward_ignoring(const ModelledCall& call, Ignores ignored) {
  if (ignored.accesses == 0 && ignored.synchronization == 0) return call.forward();
  Ignores before;
  in_runtime([&](Thread& thread) {
    before = thread.ignores;
    thread.set_ignores({before.accesses + ignored.accesses, before.synchronization + ignored.synchronization});
  });
  const uptr result = call.forward();
  in_runtime([&](Thread& thread) { thread.set_ignores(before); });
  return result;
}

uptr take_lock(const ModelledCall& call, uptr lock, u32 flags, LockTries tries, Ignores ignored) {
  const bool shared = (flags & kSharedLock) != 0;
  const ModelledCall attempt{call.caller, shared ? tries.shared : tries.exclusive, {call.arguments[0]}};
  // Most holds are so short that the list of waiters need not hear of this one.
  constexpr int kTries = 16;
  const bool is_watched = options.detect_deadlocks && attempt.real != nullptr;
  bool is_taken = false;
  for (int round = 0; round < kTries && is_watched && !is_taken; ++round) {
    if (round != 0) relax_processor();
    is_taken = as_bool(forward_ignoring(attempt, {.synchronization = ignored.synchronization}));
  }
  if (!is_taken) {
    if (is_watched) in_runtime([&](Thread& thread) { note_waiting_for_good(thread, call.caller, {lock, shared}); });
    forward_ignoring(call, ignored);
    if (is_watched) in_runtime(note_wait_ended);
  }
  note_taken(call.caller, lock, flags);
  return 1;
}

uptr try_to_lock(const ModelledCall& call, uptr lock, u32 flags, Ignores ignored) {
  const uptr result = forward_ignoring(call, ignored);
  if (as_bool(result)) note_taken(call.caller, lock, flags | kMayGiveUp);
  return result;
}

uptr unlock(const ModelledCall& call, uptr lock, Ignores ignored) {
  note_giving_up(call.caller, lock);
  return forward_ignoring(call, ignored);
}

uptr release_before(const ModelledCall& call, uptr name) {
  in_runtime([&](Thread& thread) { release_at(thread, name); });
  return call.forward();
}

uptr acquire_after(const ModelledCall& call, uptr name) {
  const uptr result = call.forward();
  in_runtime([&](Thread& thread) { acquire_at(thread, name); });
  return result;
}

uptr acquire_if_true(const ModelledCall& call, uptr name) {
  const uptr result = call.forward();
  if (as_bool(result)) in_runtime([&](Thread& thread) { acquire_at(thread, name); });
  return result;
}

}  // namespace omnisan
