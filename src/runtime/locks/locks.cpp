#include "locks/locks.h"

#include "address/describe.h"
#include "locks/lock_order.h"
#include "report/reporter.h"
#include "shadow/memory_state.h"
#include "thread/possible_order.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

OMNISAN_INLINE Access use_of_lock(const Thread& thread, Caller caller, uptr lock, u32 flags) {
  Access access = use_of_object(thread, caller, lock);
  // The code of an annotated lock writes where it likes.
  if ((flags & kAnnotatedLock) != 0) access.flags &= ~kChecksRace;
  return access;
}

OMNISAN_INLINE void add_hold(Thread& thread, const Hold& hold) {
  thread.holds.push_back(hold);
  thread.trace.add_lock({hold.address, hold.taken_at, hold.shared});
}

// It must be the thread's newest hold of its lock.
OMNISAN_INLINE void remove_hold(Thread& thread, const Hold* hold) {
  thread.trace.remove_lock(hold->address);
  thread.holds.erase(hold - thread.holds.begin());
}

OMNISAN_INLINE const Hold* newest_hold(const Thread& thread, uptr lock) {
  for (const Hold* hold = thread.holds.end(); hold != thread.holds.begin();) {
    if ((--hold)->address == lock) return hold;
  }
  return nullptr;
}

Holder holder_in(const SyncObject& object) { return {object.holder, object.taken_at, object.hold_count != 0}; }

OMNISAN_NOINLINE void check_stranger(Thread& thread, Caller caller, uptr lock, u32 flags) {
  const Holder holder = holder_of(lock);
  // A prebuilt copy of the lock's code, which has no annotations, may have taken it.
  if ((flags & kAnnotatedLock) != 0 && holder.thread == kNoThread) return;
  if (thread_registry.stayed_in_parent(holder.thread) || !is_program_memory(lock)) return;
  if (first_unaddressable({lock, lock + 1}) == lock) return;  // that is the finding
  report_misuse(thread, caller, lock, holder.is_held ? Remark::kUnlockedByStranger : Remark::kUnlockedWhileFree,
                holder);
}

}  // namespace

void note_locked(Thread& thread, Caller caller, uptr lock, u32 flags) {
  Hold hold{.address = lock,
            .taken_at = thread.stack_id(caller),
            .shared = (flags & kSharedLock) != 0,
            .in_lock_order = (caller.instrumented || (flags & kStaysInLockOrder) != 0) && options.detect_lock_order &&
                             thread.ignores.synchronization == 0,
            .annotated = (flags & kAnnotatedLock) != 0};
  bool is_recursive = false;
  const auto take = [&](SyncObject& object) {
    if (thread.synchronizes()) {
      thread.acquire(object.clock);
      if (!hold.shared) thread.acquire(object.shared_clock);
    }
    hold.identity = identity_of(object);
    is_recursive = object.holder == thread.id;
    // An earlier holder may have died with it.
    object.hold_count = is_recursive || (hold.shared && object.holder == kNoThread) ? object.hold_count + 1 : 1;
    object.holder = hold.shared ? kNoThread : thread.id;
    object.taken_at = hold.taken_at;
    object.outlives_writes |= hold.annotated;
  };
  if (!with_sync_object<Trail::kNone>(thread, use_of_lock(thread, caller, lock, flags), take)) return;
  // A prebuilt copy of an annotated lock's code takes and releases it unseen, like any atomic.
  if (hold.annotated && thread.synchronizes()) note_atomic_acquire(thread, lock);
  // Holds that a stranger has ended must not pile up.
  while (!thread.holds.empty() && !is_current(thread, thread.holds.back()) &&
         object_with(thread.holds.back().identity) != nullptr) {
    remove_hold(thread, &thread.holds.back());
  }
  if (!thread.holds.empty() && hold.in_lock_order && !is_recursive && (flags & kMayGiveUp) == 0) {
    check_lock_order(thread, hold);
  }
  add_hold(thread, hold);
}

std::optional<Hold> note_unlocking(Thread& thread, Caller caller, uptr lock, u32 flags) {
  const Hold* mine = newest_hold(thread, lock);
  if (mine == nullptr) [[unlikely]] {
    if ((flags & kRefusesStrangers) != 0) return std::nullopt;
    check_stranger(thread, caller, lock, flags);
  }
  const bool shared = mine != nullptr && mine->shared;
  const bool synchronizes = thread.synchronizes();
  thread.prepare_release();
  if (synchronizes && (flags & kAnnotatedLock) != 0) note_atomic_release(thread, lock);
  with_sync_object(thread, use_of_lock(thread, caller, lock, flags), [&](SyncObject& object) {
    if (synchronizes) (shared ? object.shared_clock : object.clock).join(thread.clock);
    object.start_next_version();
    if (object.hold_count == 1) object.holder = kNoThread;
    if (object.hold_count != 0) --object.hold_count;
  });
  if (synchronizes) thread.start_next_epoch();
  if (mine == nullptr) return std::nullopt;
  const Hold ended = *mine;
  remove_hold(thread, mine);
  return ended;
}

void check_not_held(Thread& thread, Caller caller, uptr lock) {
  const Holder holder = holder_of(lock);
  // The child of a fork has no other way to get rid of a lock that it was born with.
  if (!holder.is_held || thread_registry.stayed_in_parent(holder.thread)) return;
  report_misuse(thread, caller, lock, Remark::kDestroyedWhileHeld, holder);
}

void drop_holds(Thread& thread, uptr lock) {
  if (thread.holds.empty()) return;
  while (const Hold* hold = newest_hold(thread, lock)) remove_hold(thread, hold);
}

void put_down_annotated_holds(Thread& thread, Vector<Hold>& kept) {
  for (usize index = thread.holds.size(); index-- > 0;) {
    if (!thread.holds[index].annotated) continue;
    kept.push_back(thread.holds[index]);
    remove_hold(thread, &thread.holds[index]);
  }
}

void pick_up_holds(Thread& thread, Vector<Hold>& kept) {
  while (!kept.empty()) {
    const Hold hold = kept.pop_back();
    SyncObject* object = object_with(hold.identity);
    if (object != nullptr && !hold.shared) __atomic_store_n(&object->holder, thread.id, __ATOMIC_RELAXED);
    add_hold(thread, hold);
  }
}

Holder holder_of(uptr lock) {
  std::optional<LockedWord> word = is_program_memory(lock) ? LockedWord::lock(round_down(lock, 8)) : std::nullopt;
  if (!word) return {};
  const SyncObject* object = find_sync_object(*word, lock);
  const Holder holder = object != nullptr ? holder_in(*object) : Holder{};
  word->unlock();
  return holder;
}

Evidence lock_evidence(Role role, ThreadId thread, uptr lock, StackId stack) {
  return {.role = role, .thread = thread, .stack = frames_of(stack), .range = {lock, lock}};
}

void report_misuse(Thread& thread, Caller caller, uptr lock, Remark what, Holder holder) {
  if (!options.detect_mutex_misuse || !caller.instrumented) return;
  if (!is_first_occurrence(Kind::kMutexMisuse, thread.stack_id(caller))) return;
  Finding finding{.kind = Kind::kMutexMisuse, .address = lock};
  finding.add({.role = Role::kRemark, .thread = thread.id, .stack = thread.full_stack(caller), .remark = what});
  if (holder.is_held) finding.add(lock_evidence(Role::kLockTaken, holder.thread, lock, holder.taken_at));
  describe_address(finding);
  submit(finding);
}

}  // namespace omnisan
