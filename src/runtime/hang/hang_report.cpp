#include "hang/hang_report.h"

#include "address/describe.h"
#include "base/containers/sort.h"
#include "leak/stopped_threads.h"
#include "locks/locks.h"
#include "report/reporter.h"
#include "symbolize/symbolize.h"
#include "thread/pause.h"
#include "thread/registry.h"
#include "thread/waits.h"

namespace omnisan {
namespace {

struct Sleeper {
  bool joins() const { return wait && wait->kind == Wait::Kind::kJoin; }

  ThreadId thread = kNoThread;
  std::optional<Wait> wait;  // empty if it sleeps in a call that the runtime did not see
  Stack stack;
};

Sleeper sleeper_of(const StoppedThread& stopped) {
  Sleeper sleeper;
  thread_registry.for_each([&](const Thread& thread) {
    if (thread.kernel_id != stopped.kernel_id) return;
    sleeper.thread = thread.id;
    if (const WaitMark* mark = wait_marks.find(thread); mark != nullptr && mark->is_waiting())
      sleeper.wait = mark->wait;
  });
  Stack& stack = sleeper.stack;
  stack.resize(kMostFrames);
  stack.truncate(unwind_stack_from(stopped.context, stack));
  if (!sleeper.wait) return sleeper;
  const Caller caller = sleeper.wait->caller;
  stack.erase(0, std::ranges::find(stack, caller.pc) - stack.begin());
  if (stack.empty()) stack.push_back(caller.pc);
  if (caller.entry != 0) stack.insert(0, caller.entry);
  return sleeper;
}

Evidence last_notification(Thread& self, uptr condition) {
  ThreadId notifier = kNoThread;
  StackId stack = 0;
  with_sync_object<Trail::kNone>(self, {Caller{}, {condition, condition + 1}, 0, true}, [&](const SyncObject& object) {
    notifier = object.last_releaser;
    stack = object.taken_at;
  });
  if (stack == 0) return {.role = Role::kRemark, .remark = Remark::kNeverNotified};
  return {.role = Role::kRemark, .thread = notifier, .stack = frames_of(stack), .remark = Remark::kLastNotified};
}

void add_sleeper(Finding& finding, Thread& self, const Sleeper& sleeper) {
  const Wait wait = sleeper.wait.value_or(Wait{Wait::Kind::kFutex});
  Evidence& piece = finding.add({.role = wait.is_sliced() ? Role::kLockAwaited : Role::kRemark,
                                 .thread = sleeper.thread,
                                 .stack = sleeper.stack,
                                 .range = {wait.object, wait.object},
                                 .other_thread = wait.joined});
  switch (wait.kind) {
    case Wait::Kind::kJoin: break;
    case Wait::Kind::kSemaphore: piece.remark = Remark::kWaitsForSemaphore; break;
    case Wait::Kind::kBarrier: piece.remark = Remark::kWaitsAtBarrier; break;
    case Wait::Kind::kFutex: piece.remark = Remark::kWaitsForFutex; break;
    case Wait::Kind::kCondition:
      piece.remark = Remark::kWaitsForCondition;
      finding.add(last_notification(self, wait.object));
      break;
    case Wait::Kind::kLock:
      const Holder holder = holder_of(wait.object);
      piece.other_thread = holder.thread;
      if (holder.is_held) finding.add(lock_evidence(Role::kLockTaken, holder.thread, wait.object, holder.taken_at));
      break;
  }
}

}  // namespace

// A condition variable is no lock and orders nothing, so these two fields of its object are free.
void note_notification(Thread& thread, Caller caller, uptr condition) {
  const StackId stack = thread.stack_id(caller);
  with_sync_object(thread, use_of_object(thread, caller, condition), [&](SyncObject& object) {
    object.last_releaser = thread.id;
    object.taken_at = stack;
  });
}

void report_hang(Thread& self) OMNISAN_LOCKS_UNANALYZED {
  if (!try_pause_other_threads(self)) return;
  const StoppedThreads others;
  const Wait& own = wait_marks[self].wait;
  Vector<Sleeper> sleepers;
  sleepers.push_back({self.id, own, self.full_stack(own.caller)});
  for (const StoppedThread* stopped : others.stopped()) sleepers.push_back(sleeper_of(*stopped));
  // A join is never the cause.
  sort(sleepers, [](const Sleeper& one, const Sleeper& other) {
    return std::pair(one.joins(), one.thread) < std::pair(other.joins(), other.thread);
  });

  Finding finding{.kind = Kind::kDeadlock};
  for (const Sleeper& sleeper : sleepers) add_sleeper(finding, self, sleeper);
  finding.add({.role = Role::kRemark, .remark = Remark::kAllThreadsWait});
  submit(finding);
  exit_after_finding();
}

}  // namespace omnisan
