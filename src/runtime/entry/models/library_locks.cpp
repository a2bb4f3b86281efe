#include "entry/models/library_locks.h"

#include "sync/sync.h"

namespace omnisan {

void note_taken(Caller caller, uptr lock, u32 flags) {
  in_runtime([&](Thread& thread) { note_locked(thread, caller, lock, flags); });
}

std::optional<u32> note_giving_up(Caller caller, uptr lock, u32 flags) {
  std::optional<Hold> ended;
  in_runtime([&](Thread& thread) { ended = note_unlocking(thread, caller, lock, flags); });
  if (!ended) return std::nullopt;
  return flags | (ended->shared ? kSharedLock : 0U) | (ended->in_lock_order ? kStaysInLockOrder : 0U);
}

void take_watchfully(Caller caller, const Awaited& awaited, FunctionRef<bool()> try_take, FunctionRef<void()> take) {
  if (!options.detect_deadlocks) return take();
  // Most holds are so short that the list of waiters need not hear of this one.
  constexpr int kTries = 32;
  for (int round = 0; round < kTries; ++round, relax_processor()) {
    if (try_take()) return;
  }
  in_runtime([&](Thread& thread) { note_waiting_for_good(thread, caller, awaited); });
  take();
  in_runtime(note_wait_ended);
}

uptr try_to_lock(const ModelledCall& call, uptr lock, u32 flags) {
  const uptr result = call.forward();
  if (as_bool(result)) note_taken(call.caller, lock, flags | kMayGiveUp);
  return result;
}

uptr unlock(const ModelledCall& call, uptr lock) {
  note_giving_up(call.caller, lock);
  return call.forward();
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
