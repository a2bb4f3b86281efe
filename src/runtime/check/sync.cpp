#include "check/sync.h"

#include <ranges>

#include "check/address.h"
#include "check/modules.h"
#include "check/race.h"
#include "check/sync_objects.h"
#include "check/uninit.h"

namespace omnisan {
namespace {

constexpr u64 kNotLocked = HotWord::kUnaddressable;

// Using a lock counts as an atomic read of its first byte, so that it races with making or freeing the lock.
// Foreign code may order those by means that we do not see.
Access use_of_lock(Caller caller, uptr lock) {
  return {caller, {lock, lock + 1}, kChecksAddress | (caller.instrumented ? kChecksRace : 0U), true};
}

// Records `access` in its locked word, which also keeps the word's sync objects alive.
OMNISAN_INLINE std::optional<Conflict> record(Thread& thread, LockedWord& word, const Access& access) {
  const WordAccess part = part_in_word(thread, access, round_down(access.range.begin, 8));
  if (part.is_in(word.hot()) && word.has_cell()) return std::nullopt;
  if (access.wants(kChecksRace) && tracking_races())
    thread.trace_access(access.caller, access.range, access.writes(), true);
  const std::optional<Conflict> conflict = word.record(part, thread.clock);
  return access.wants(kChecksRace) ? conflict : std::nullopt;
}

// Calls `update` with the sync object at the start of `access`, then records the access.
template <typename Update>
OMNISAN_INLINE void with_sync_object(Thread& thread, const Access& access, Update update) {
  const uptr address = access.range.begin;
  if (!is_program_memory(address)) return;
  std::optional<LockedWord> word = LockedWord::lock(round_down(address, 8));
  if (!word || (word->hot().unaddressable() >> address % 8 & 1) != 0) {
    if (word) word->unlock();
    check_address(thread, access);
    return;
  }
  update(sync_object(*word, address));
  std::optional<Conflict> conflict;
  if (access.wants(kChecksRace)) {
    conflict = record(thread, *word, access);
  } else if (!word->has_cell()) {
    // A record of no bytes conflicts with nothing, and makes the cell count.
    word->record({round_down(address, 8), 0, false, thread.owner | HotWord::kAtomicBit, 0}, thread.clock);
  }
  word->unlock();
  if (conflict) report_race(thread, access, round_down(address, 8), *conflict);
}

Access name_only(uptr address) { return {Caller{}, {address, address + 1}, 0, true}; }

void read_atomic(Thread& thread, LockedWord& word, const Access& access) {
  const bool acquires = (access.flags & kAcquires) != 0;
  if (!acquires && !program_has_acquire_fence.load(std::memory_order_relaxed)) return;
  if (const SyncObject* object = find_sync_object(word, access.range.begin)) {
    (acquires ? thread.clock : thread.acquired_at_fence).join(object->clock);
  }
}

void write_atomic(Thread& thread, LockedWord& word, const Access& access) {
  const VectorClock& published = (access.flags & kReleases) != 0 ? thread.clock : thread.released_by_fence;
  const uptr address = access.range.begin;
  SyncObject* object = published.empty() ? find_sync_object(word, address) : &sync_object(word, address);
  if (object == nullptr) return;
  // A read-modify-write continues the release sequences that it reads from. Up to C++17 so does a store by the
  // thread that began one, and we go by the more lenient rule.
  const bool is_store = (access.flags & kReads) == 0;
  if (is_store && ((access.flags & kReleases) != 0 || object->last_releaser != thread.id)) {
    object->clock.assign(published);
  } else {
    object->clock.join(published);
  }
  if (!published.empty()) object->last_releaser = thread.id;
}

}  // namespace

void release_at(Thread& thread, uptr address) {
  if (!tracking_races()) return;
  with_sync_object(thread, name_only(address), [&](SyncObject& object) { object.clock.join(thread.clock); });
  thread.start_next_epoch();
}

void acquire_at(Thread& thread, uptr address) {
  if (!tracking_races()) return;
  with_sync_object(thread, name_only(address), [&](const SyncObject& object) { thread.acquire(object.clock); });
}

void SharedClock::release(Thread& thread) {
  if (!tracking_races()) return;
  const Locked locked(lock_);
  thread.release(clock_);
}

void SharedClock::acquire(Thread& thread) {
  const Locked locked(lock_);
  thread.acquire(clock_);
}

void note_locked(Thread& thread, Caller caller, uptr lock, bool shared) {
  with_sync_object(thread, use_of_lock(caller, lock), [&](const SyncObject& object) {
    thread.acquire(object.clock);
    if (!shared) thread.acquire(object.shared_clock);
  });
  thread.trace.add_lock({lock, thread.stack_id(caller), shared});
}

void note_unlocking(Thread& thread, Caller caller, uptr lock) {
  const Vector<HeldLock>& held = thread.trace.held_locks();
  const auto newest_first = std::span(held) | std::views::reverse;
  const auto mine = std::ranges::find(newest_first, lock, &HeldLock::address);
  const bool shared = mine != newest_first.end() && mine->shared;
  with_sync_object(thread, use_of_lock(caller, lock), [&](SyncObject& object) {
    if (tracking_races()) (shared ? object.shared_clock : object.clock).join(thread.clock);
  });
  thread.trace.remove_lock(lock);
  if (tracking_races()) thread.start_next_epoch();
}

void note_lock_reset(Thread& thread, Caller caller, uptr lock, usize size) {
  Access whole = use_of_lock(caller, lock);
  whole.range.end = lock + size;
  if (!check_address(thread, whole)) return;
  clear_shadow(whole.range);
  std::optional<LockedWord> word = LockedWord::lock(round_down(lock, 8));
  if (!word) return;
  if (word->has_cell()) end_sync_objects(word->cell(), byte_mask(lock % 8, 1));
  word->unlock();
  check_access(thread, {caller, {lock, lock + 1}, whole.flags | kWrites});
}

u64 begin_atomic(Thread& thread, const Access& access) {
  if (!check_address(thread, access)) return kNotLocked;
  // The result of an atomic operation is always taken as initialised: no lock covers its shadow.
  if ((access.flags & kWrites) != 0) clear_shadow(access.range);
  if (!tracking_races()) return kNotLocked;
  const std::optional<LockedWord> word = LockedWord::lock(round_down(access.range.begin, 8));
  return word ? word->hot().bits : kNotLocked;
}

void end_atomic(Thread& thread, const Access& access, u64 begun) {
  if (begun == kNotLocked) return;
  const uptr first_word = round_down(access.range.begin, 8);
  LockedWord word(first_word, {begun});
  if ((access.flags & kReads) != 0) read_atomic(thread, word, access);
  if (access.writes()) write_atomic(thread, word, access);
  const std::optional<Conflict> conflict = record(thread, word, access);
  word.unlock();

  if (conflict) {
    report_race(thread, access, first_word, *conflict);
  } else if (access.range.end > first_word + 8 && access.wants(kChecksRace)) {
    check_race(thread, access);
  }
  if (access.writes() && (access.flags & kReleases) != 0) thread.start_next_epoch();
}

void note_fence(Thread& thread, u32 atomic_flags) {
  if (!tracking_races()) return;
  if ((atomic_flags & kAcquires) != 0) thread.acquire(thread.acquired_at_fence);
  if ((atomic_flags & kReleases) != 0) thread.release(thread.released_by_fence);
}

}  // namespace omnisan
