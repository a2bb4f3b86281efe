#include "locks/deadlock.h"

#include "address/describe.h"
#include "locks/locks.h"
#include "report/reporter.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

struct Waiter {
  const Hold* hold_against(const Awaited& wanted) const {
    const auto* hold = std::ranges::find(holds, wanted.lock, &Hold::address);
    return hold != holds.end() && !(hold->shared && wanted.shared) ? hold : nullptr;
  }

  bool blocks(const Waiter& other) const {
    return other.awaited.lock == 0 ? other.awaited.thread == thread : hold_against(other.awaited) != nullptr;
  }

  ThreadId thread;
  Awaited awaited;
  StackId waits_at;
  Vector<Hold> holds;
  // A thread that is cancelled, or jumps out of a signal handler, leaves its entry behind. So an entry counts only
  // if it has been renewed since the last look.
  u64 renewed_at;
  u64 visited_at;
  const Waiter* blocked;  // the one before it in the present search
};

constinit SpinLock<LockRank::kWaiters> waiters_lock;
OMNISAN_GLOBAL HashMap<Waiter> waiters OMNISAN_GUARDED_BY(waiters_lock);
constinit u64 ticks OMNISAN_GUARDED_BY(waiters_lock) = 0;

u64 key_of(const Thread& thread) { return thread.seat + 1; }

// The waiter that `start` blocks at the end of a cycle, or null.
const Waiter* find_cycle(Waiter& start, u64 last_look) OMNISAN_REQUIRES(waiters_lock) {
  Vector<const Waiter*> pending;
  pending.push_back(&start);
  start.blocked = nullptr;
  start.visited_at = ticks;
  for (usize at = 0; at < pending.size(); ++at) {
    const Waiter& waiter = *pending[at];
    if (start.blocks(waiter)) return &waiter;
    waiters.for_each([&](u64, Waiter& other) OMNISAN_LOCKS_UNANALYZED {
      if (other.renewed_at <= last_look || other.visited_at == ticks || !other.blocks(waiter)) return;
      other.visited_at = ticks;
      other.blocked = &waiter;
      pending.push_back(&other);
    });
  }
  return nullptr;
}

Evidence wait_evidence(const Waiter& waiter, ThreadId blocker) {
  Evidence piece = lock_evidence(Role::kLockAwaited, waiter.thread, waiter.awaited.lock, waiter.waits_at);
  piece.other_thread = blocker;
  return piece;
}

[[noreturn]] void report_cycle(const Waiter& start, const Waiter& last) {
  Finding finding{.kind = Kind::kDeadlock};
  const Waiter* blocker = &start;
  for (const Waiter* waiter = &last; waiter != nullptr; blocker = std::exchange(waiter, waiter->blocked)) {
    finding.add(wait_evidence(*waiter, blocker->thread));
    if (const Hold* hold = blocker->hold_against(waiter->awaited)) {
      finding.add(lock_evidence(Role::kLockTaken, blocker->thread, hold->address, hold->taken_at));
    }
  }
  submit(finding);
  exit_after_finding();
}

void check_for_lost_holder(const Waiter& waiter) {
  const uptr lock = waiter.awaited.lock;
  const Holder holder = holder_of(lock);
  // It may have given up the lock just before its end.
  if (holder.thread == kNoThread || !thread_registry.has_ended(holder.thread) ||
      holder_of(lock).thread != holder.thread) {
    return;
  }
  Finding finding{.kind = Kind::kDeadlock};
  finding.add(wait_evidence(waiter, holder.thread));
  finding.add(lock_evidence(Role::kLockTaken, holder.thread, lock, holder.taken_at));
  finding.add({.role = Role::kRemark,
               .remark = thread_registry.stayed_in_parent(holder.thread) ? Remark::kHolderStayedInParent
                                                                         : Remark::kHolderEnded});
  submit(finding);
  exit_after_finding();
}

Waiter& enter_waiter(Thread& thread, StackId stack, const Awaited& awaited, u64 renewed_at)
    OMNISAN_REQUIRES(waiters_lock) {
  Waiter& waiter = waiters[key_of(thread)];
  waiter = {.thread = thread.id, .awaited = awaited, .waits_at = stack, .renewed_at = renewed_at};
  for (const Hold& hold : thread.holds) {
    if (is_current(thread, hold)) waiter.holds.push_back(hold);
  }
  return waiter;
}

void check_wait(Thread& thread, Caller caller, Waiter& waiter, u64 last_look) OMNISAN_REQUIRES(waiters_lock) {
  // Foreign code may use a mutex as a semaphore, which another thread unlocks.
  if (const Hold* own = waiter.hold_against(waiter.awaited)) {
    if (!caller.instrumented || !options.detect_mutex_misuse) return;
    report_misuse(thread, caller, own->address, Remark::kRelockedByHolder, {thread.id, own->taken_at, true});
    exit_after_finding();
  }
  if (caller.instrumented) check_for_lost_holder(waiter);
  if (const Waiter* last = find_cycle(waiter, last_look)) report_cycle(waiter, *last);
}

}  // namespace

void note_still_waiting(Thread& thread, Caller caller, const Awaited& awaited) {
  const Locked locked(waiters_lock);
  const Waiter& before = waiters[key_of(thread)];
  const StackId stack = thread.stack_id(caller);
  const bool goes_on = before.thread == thread.id && before.awaited.lock == awaited.lock && before.waits_at == stack;
  const u64 last_look = before.renewed_at;
  Waiter& waiter = enter_waiter(thread, stack, awaited, ++ticks);
  if (goes_on && awaited.lock != 0) check_wait(thread, caller, waiter, last_look);
}

// Its entry always counts, and it looks only at others of its kind. A cycle with a thread that waits in slices is for
// that thread to find.
void note_waiting_for_good(Thread& thread, Caller caller, const Awaited& awaited) {
  constexpr u64 kAlways = ~u64{0};
  const Locked locked(waiters_lock);
  ++ticks;
  check_wait(thread, caller, enter_waiter(thread, thread.stack_id(caller), awaited, kAlways), kAlways - 1);
}

void note_wait_ended(const Thread& thread) {
  const Locked locked(waiters_lock);
  waiters.erase(key_of(thread));
}

}  // namespace omnisan
