#include "explore/holds.h"

#include "abi/fnv.h"
#include "explore/journal.h"
#include "explore/places.h"
#include "explore/standing_by.h"
#include "platform/linux/clocks.h"

namespace omnisan::explore {
namespace {

constexpr u64 kTimeToFinishStep = 10'000;
// A hold that has worked this often, or has taken this many of its limits, has shown what it can.
constexpr u32 kEnoughPasses = 6;
constexpr u64 kMostLimits = 3;

struct Task {
  bool has(Mark mark) const { return (marks & bit_of(mark)) != 0; }
  static u32 bit_of(Mark mark) { return 1U << static_cast<u32>(mark); }

  void mark(Mark mark) {
    if (has(mark)) return;
    marks |= bit_of(mark);
    tell(mark, hold);
  }

  bool is_due(Arrival arrival) const {
    return hold.at.step == arrival.step && arrival.number >= hold.from && times < hold.times &&
           passes < kEnoughPasses && spent < kMostLimits * hold.limit;
  }

  schedule::Hold hold;
  u32 marks = 0;
  u64 times = 0;
  u32 passes = 0;
  u32 early_arrivals = 0;  // at its `until`
  u64 spent = 0;
  ThreadId last_held = kNoThread;
  bool is_open = false;  // a thread is held at its point now, and none has passed
};

// The last hold of a thread, for its findings.
struct PastHold {
  ThreadId thread = kNoThread;
  StackId stack = 0;
  schedule::Hold hold;
};

struct Steering {
  std::atomic<bool> is_catching_up{false};  // from a hold to the end of the critical section behind it
  const Steering* gives_way_to = nullptr;
  u64 last_owner = 0;
};

enum class Stage : u8 { kWaiting, kOtherArrived, kOtherPassed, kYielding };

struct PresentHold {
  Event event;
  bool waits_for_same_bytes = false;
  Task* leader = nullptr;  // null for a random one
  const Thread* other = nullptr;
  u64 met_owner = 0;  // of a plain access that another thread has made to the bytes meanwhile
};

constinit const schedule::Schedule* followed = nullptr;
constinit PerThread<Steering> steerings;
constinit u64 started_at = 0;

// These two change under the lock, and are read without it.
constinit std::atomic<const Thread*> held_thread{nullptr};
constinit std::atomic<Stage> stage{Stage::kWaiting};

constinit SpinLock<LockRank::kExploration> holds_lock;
OMNISAN_GLOBAL Vector<Task> tasks OMNISAN_GUARDED_BY(holds_lock);
constinit PresentHold present OMNISAN_GUARDED_BY(holds_lock);
constinit u64 time_held OMNISAN_GUARDED_BY(holds_lock) = 0;
OMNISAN_GLOBAL Vector<PastHold> past_holds OMNISAN_GUARDED_BY(holds_lock);  // the newest last

void give_way(Thread& thread, const Steering& held) {
  stand_by(thread, kTimeToFinishStep, [&] { return !held.is_catching_up; });
}

// Stages 2 and 3.
void follow_up(Thread& thread, Steering& own) {
  if (held_thread != nullptr && stage == Stage::kOtherArrived) {
    const Locked locked(holds_lock);
    if (present.other == &thread) stage = Stage::kOtherPassed;
  }
  if (!thread.holds.empty()) return;
  if (own.is_catching_up.load(std::memory_order_relaxed)) own.is_catching_up = false;
  if (const Steering* held = std::exchange(own.gives_way_to, nullptr)) give_way(thread, *held);
}

void arrive(const Thread& thread, Steering& own) OMNISAN_REQUIRES(holds_lock) {
  if (stage != Stage::kWaiting) return;
  present.other = &thread;
  own.gives_way_to = &steerings[*held_thread.load()];
  stage = Stage::kOtherArrived;
}

// Whether the step may be one that a thread waits for, or waited for.
void note_passing(const Thread& thread, Steering& own, const Event& event, const Place& place) {
  if (place.holds_until.empty() && held_thread == nullptr) return;
  const Step step = event.arrival.step;
  const Locked locked(holds_lock);
  const bool is_other_held = held_thread != nullptr;
  const Step held_step = present.event.arrival.step;
  const bool same_bytes = is_other_held && event.range.overlaps(present.event.range);
  if (same_bytes && conflict(held_step, step) && is_plain(step) && is_plain(held_step)) {
    present.met_owner = thread.owner;
    if (present.leader != nullptr && present.leader->is_open) present.leader->mark(Mark::kPassed);
    arrive(thread, own);
  }
  for (const u32 index : place.holds_until) {
    Task& task = tasks[index];
    if (task.hold.until.step != step) continue;
    if (!task.is_open) {
      if (task.last_held != kNoThread && task.last_held != thread.id) task.mark(Mark::kFollowed);
      continue;
    }
    // A thread that is held before a lock has yet to say what it will touch under it. One that holds a lock already
    // waits for a thread that comes to another.
    const bool knows_bytes = !takes_lock(held_step) || (takes_lock(step) && present.waits_for_same_bytes);
    if (knows_bytes && !same_bytes) continue;
    task.is_open = false;
    if (&task != present.leader) continue;
    task.mark(Mark::kPassed);
    // A later free may be the one that matters, and no order can hide a use after it.
    if (step != Step::kFree || same_bytes) arrive(thread, own);
  }
}

// A replay must not depend on who comes first. So a thread that is to pass a held one gives that time to get there.
void await_held_thread(Thread& thread, Arrival arrival, const Place& place) {
  constexpr u32 kMostEarlyArrivals = 3;
  u64 limit = 0;
  {
    const Locked locked(holds_lock);
    for (const u32 index : place.holds_until) {
      Task& task = tasks[index];
      const bool is_soon_due = task.passes == 0 && task.hold.from <= kMostEarlyArrivals;
      if (task.hold.until.step == arrival.step && is_soon_due && task.early_arrivals++ < kMostEarlyArrivals)
        limit = std::max(limit, task.hold.limit);
    }
  }
  if (limit != 0) stand_by(thread, limit, [] { return held_thread != nullptr; });
}

void remember(const Thread& thread, StackId stack, const schedule::Hold& hold) OMNISAN_REQUIRES(holds_lock) {
  constexpr usize kMostThreads = 64;
  past_holds.erase_if([&](const PastHold& past) { return past.thread == thread.id; });
  if (past_holds.size() == kMostThreads) past_holds.erase(0);
  past_holds.push_back({thread.id, stack, hold});
}

void begin_hold(const Thread& thread, const Event& event, Task* leader, const schedule::Hold& hold)
    OMNISAN_REQUIRES(holds_lock) {
  present = {.event = event, .waits_for_same_bytes = thread.holds.empty(), .leader = leader};
  stage = Stage::kWaiting;
  steerings[thread].is_catching_up = true;
  held_thread = &thread;
  remember(thread, event.arrival.stack, hold);
}

// `settle` runs under the lock, with the ending and the time that it took.
void sit_out_hold(Thread& thread, u64 limit, FunctionRef<void(Ending, u64)> settle) {
  const u64 start = microseconds_now();
  const Ending ending = stand_by(thread, limit, [] { return stage != Stage::kWaiting; });
  if (ending == Ending::kDone) stand_by(thread, kTimeToFinishStep, [] { return stage >= Stage::kOtherPassed; });
  const u64 took = microseconds_now() - start;
  const Locked locked(holds_lock);
  time_held += took;
  thread.met_while_held = present.met_owner;
  settle(ending, took);
  held_thread = nullptr;
}

// Some points are reached only while another thread is held, and would be put off in every run.
void take_over(Thread& thread, const Event& event, const Place& place) {
  {
    const Locked locked(holds_lock);
    const auto comes_first = [&](u32 index) OMNISAN_LOCKS_UNANALYZED {
      const Task& task = tasks[index];
      return task.times == 0 && task.is_due(event.arrival) && &task < present.leader;
    };
    if (held_thread == nullptr || stage != Stage::kWaiting || !std::ranges::any_of(place.holds_at, comes_first)) return;
    present.leader->mark(Mark::kYielded);
    stage = Stage::kYielding;
  }
  stand_by(thread, kTimeToFinishStep, [] { return held_thread == nullptr || stage != Stage::kYielding; });
}

// All holds that are due at one point are tried together, since most find that the other thread cannot come.
void hold_as_planned(Thread& thread, const Event& event, const Place& place) {
  if (held_thread != nullptr) take_over(thread, event, place);
  Vector<Task*> due;
  {
    const Locked locked(holds_lock);
    for (const u32 index : place.holds_at) {
      if (tasks[index].is_due(event.arrival)) due.push_back(&tasks[index]);
    }
    if (due.empty()) return;
    if (time_held >= followed->budget) tell_once(Mark::kBudgetSpent);
    const bool must_put_off = held_thread != nullptr || time_held >= followed->budget;
    for (Task* task : due) {
      if (must_put_off || task != due[0]) task->mark(Mark::kPutOff);
      task->is_open |= !must_put_off;
    }
    if (must_put_off) return;
    due[0]->mark(Mark::kHeld);
    begin_hold(thread, event, due[0], due[0]->hold);
  }
  sit_out_hold(thread, due[0]->hold.limit, [&](Ending ending, u64 took) {
    due[0]->spent += took;
    due[0]->passes += ending == Ending::kDone && stage != Stage::kYielding ? 1 : 0;
    for (Task* task : due) {
      const bool was_in_vain = std::exchange(task->is_open, false);
      const bool had_its_time =
          ending == Ending::kOthersStuck || (ending == Ending::kOutOfTime && task->hold.limit <= took);
      if (task != due[0] && !(was_in_vain && had_its_time)) continue;
      ++task->times;
      task->last_held = thread.id;
      task->mark(Mark::kHeld);
      if (was_in_vain && ending == Ending::kOthersStuck) task->mark(Mark::kStuck);
    }
  });
}

// Only where another thread's order can change: at synchronisation, and at the first access behind a release. Rare
// code gets as many holds as code in a loop.
void hold_at_random(Thread& thread, Steering& own, const Event& event, const Place& place) {
  constexpr u64 kHeadStart = 100'000;
  const Arrival arrival = event.arrival;
  const bool is_first_of_epoch = std::exchange(own.last_owner, thread.owner) != thread.owner;
  if ((is_plain(arrival.step) && !is_first_of_epoch) || (!thread.holds.empty() && arrival.step != Step::kWait)) return;
  const u64 dice = hash_mix(hash_mix(arrival.number, fnv1a(place.name)), followed->random_seed);
  if ((dice >> 16) % (3 * u64{arrival.number}) != 0 || held_thread != nullptr) return;
  const schedule::Hold hold{.at = {arrival.step, place.name}, .from = arrival.number, .limit = u64{100} << dice % 10};
  {
    const Locked locked(holds_lock);
    // Half of the time at most, so that some of the budget is left for the end of the run.
    const u64 allowed = std::min(followed->budget, kHeadStart + (microseconds_now() - started_at) / 2);
    if (held_thread != nullptr || time_held >= allowed) return;
    tell(Mark::kHeld, hold);
    begin_hold(thread, event, nullptr, hold);
  }
  sit_out_hold(thread, hold.limit, [](Ending /*ending*/, u64 /*took*/) {});
}

}  // namespace

void start_holds(const schedule::Schedule& schedule) OMNISAN_LOCKS_UNANALYZED {
  followed = &schedule;
  started_at = microseconds_now();
  for (const schedule::Hold& hold : schedule.holds) {
    place_named(hold.at.place).holds_at.push_back(tasks.size());
    if (!hold.until.empty()) place_named(hold.until.place).holds_until.push_back(tasks.size());
    tasks.push_back({hold});
  }
}

bool has_holds() { return !followed->holds.empty() || followed->random_seed != 0; }

void steer(Thread& thread, const Event& event) {
  Steering& own = steerings[thread];
  thread.met_while_held = 0;
  follow_up(thread, own);
  const Place& place = place_of(event.arrival);
  const bool may_be_early = !place.holds_until.empty() && place.holds_at.empty() && held_thread == nullptr;
  if (may_be_early && !followed->seeks_suspects && thread.holds.empty())
    await_held_thread(thread, event.arrival, place);
  // A thread that another waits for is not held itself.
  note_passing(thread, own, event, place);
  if (own.gives_way_to != nullptr) return;
  if (!place.holds_at.empty()) hold_as_planned(thread, event, place);
  if (followed->random_seed != 0) hold_at_random(thread, own, event, place);
}

void let_held_thread_finish(Thread& thread) {
  const Steering* held = nullptr;
  {
    const Locked locked(holds_lock);
    if (held_thread == nullptr) return;
    held = &steerings[*held_thread.load()];
    stage = Stage::kOtherPassed;
  }
  give_way(thread, *held);
}

void add_holds_to(Finding& finding) {
  Vector<PastHold> named;
  {
    const Locked locked(holds_lock);
    for (const PastHold& past : past_holds) {
      if (&past == &past_holds.back() || std::ranges::count(finding.evidence, past.thread, &Evidence::thread) != 0)
        named.insert(0, past);
    }
  }
  if (named.empty()) return;
  constexpr usize kMostNamed = 3;
  named.truncate(std::min(named.size(), kMostNamed));
  for (const PastHold& past : named) {
    tell(Mark::kBlamed, past.hold);
    finding.add(
        {.role = Role::kRemark, .thread = past.thread, .stack = frames_of(past.stack), .remark = Remark::kHeldBack});
  }
  if (!followed->replay.empty()) finding.add({.role = Role::kRemark, .name = keep_string(followed->replay)});
}

void forget_holds() {
  const Locked locked(holds_lock);
  if (const Thread* held = held_thread.exchange(nullptr)) steerings[*held].is_catching_up = false;
  for (Task& task : tasks) task.is_open = false;
  past_holds.clear();
}

}  // namespace omnisan::explore
