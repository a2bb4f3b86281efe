#include "lifetime/threads.h"

#include "address/describe.h"
#include "report/reporter.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

// What has used up a thread's one join.
struct Parting {
  StackId stack = 0;  // zero if nothing has
  bool is_detach = false;
};

struct ThreadLife {
  ThreadId id = kNoThread;
  StackId owes_join = 0;  // where instrumented code created it, until anyone tries to join it
  Parting parting;
};

constinit SpinLock<LockRank::kGlobals> lives_lock;
OMNISAN_GLOBAL Vector<ThreadLife> lives OMNISAN_GUARDED_BY(lives_lock);  // by seat
// By handle. An entry means something only while no new thread has that handle.
OMNISAN_GLOBAL HashMap<Parting> partings OMNISAN_GUARDED_BY(lives_lock);

// An empty one if the runtime did not see the thread's creation.
ThreadLife& life_of(const Thread& thread) OMNISAN_REQUIRES(lives_lock) {
  if (thread.seat >= lives.size()) lives.resize(thread.seat + 1);
  ThreadLife& life = lives[thread.seat];
  if (life.id != thread.id) life = {thread.id};
  return life;
}

// `target` is the thread that has the handle now, if any. Somebody has thought of it, so it is no leak.
Parting earlier_parting(const Thread* target, uptr handle) {
  const Locked locked(lives_lock);
  if (target != nullptr) {
    life_of(*target).owes_join = 0;
    return life_of(*target).parting;
  }
  const Parting* known = handle != 0 ? partings.find(handle) : nullptr;
  return known != nullptr ? *known : Parting{};
}

// A library may count on the errors that the C library happens to return.
bool is_held_to_rules(Caller caller) { return caller.instrumented && options.detect_thread_misuse; }

void report_thread_misuse(Thread& thread, Caller caller, Remark what, Parting earlier) {
  if (!is_first_occurrence(Kind::kThreadMisuse, thread.stack_id(caller))) return;
  Finding finding{.kind = Kind::kThreadMisuse};
  finding.add({.role = Role::kRemark, .thread = thread.id, .stack = thread.full_stack(caller), .remark = what});
  finding.add({.role = Role::kRemark,
               .stack = frames_of(earlier.stack),
               .remark = earlier.is_detach ? Remark::kDetachedHere : Remark::kJoinedHere});
  submit(finding);
}

}  // namespace

void note_thread_created(const Thread& created, Caller caller, StackId stack, bool detached) {
  const Locked locked(lives_lock);
  if (detached) {
    life_of(created).parting = {stack, true};
  } else if (caller.instrumented) {
    life_of(created).owes_join = stack;
  }
}

void note_thread_ending(const Thread& thread) {
  const Locked locked(lives_lock);
  partings[thread.handle] = life_of(thread).parting;
}

bool note_joining(Thread& thread, Caller caller, uptr handle) {
  const Thread* target = thread_registry.find(handle);
  const Parting earlier = earlier_parting(target, handle);
  if (earlier.stack == 0 || !is_held_to_rules(caller)) return true;
  report_thread_misuse(thread, caller, earlier.is_detach ? Remark::kJoinOfDetached : Remark::kJoinOfJoined, earlier);
  return target != nullptr;
}

bool note_detaching(Thread& thread, Caller caller, uptr handle) {
  const Thread* target = thread_registry.find(handle);
  const Parting earlier = earlier_parting(target, handle);
  if (earlier.stack == 0 && target != nullptr) {
    const Parting parting{thread.stack_id(caller), true};
    const Locked locked(lives_lock);
    partings[handle] = life_of(*target).parting = parting;
  }
  // Many a thread detaches itself although it was created detached, which does no harm.
  if (earlier.stack == 0 || earlier.is_detach || !is_held_to_rules(caller)) return true;
  report_thread_misuse(thread, caller, Remark::kDetachOfJoined, earlier);
  return false;
}

void note_joined(Thread& thread, Caller caller, uptr handle) {
  const Parting parting{thread.stack_id(caller), false};
  const Locked locked(lives_lock);
  partings[handle] = parting;
}

void forget_joins_of_parent() {
  const Locked locked(lives_lock);
  partings = {};
}

void report_thread_leaks() {
  if (!options.detect_thread_leaks) return;
  Vector<StackId> creations;
  thread_registry.for_each([&](const Thread& thread) {
    const Locked locked(lives_lock);
    if (thread.exiting && life_of(thread).owes_join != 0) creations.push_back(life_of(thread).owes_join);
  });
  for (const StackId creation : creations) {
    if (!is_first_occurrence(Kind::kThreadLeak, creation)) continue;
    Finding finding{.kind = Kind::kThreadLeak};
    finding.add({.role = Role::kRemark, .stack = frames_of(creation), .remark = Remark::kNeverJoined});
    submit(finding);
  }
}

}  // namespace omnisan
