#include "explore/standing_by.h"

#include "base/tasks.h"
#include "platform/linux/clocks.h"
#include "platform/linux/input_wait.h"
#include "thread/pause.h"
#include "thread/registry.h"
#include "thread/waits.h"

namespace omnisan::explore {
namespace {

enum class Others : u8 { kStuck, kAwaitingInput, kAsleep, kRunnable };

Others look_at_others(const Thread& self) {
  struct Other {
    int kernel_id;
    bool is_in_sliced_wait;
  };
  Vector<Other> others;
  thread_registry.for_each([&](const Thread& thread) {
    const WaitMark* mark = wait_marks.find(thread);
    const bool is_gone = thread.exiting && processor_nanoseconds_of(thread.kernel_id) == 0;
    if (&thread != &self && !is_gone) others.push_back({thread.kernel_id, mark != nullptr && mark->is_sliced()});
  });
  Others most = Others::kStuck;
  for (const Other& other : others) {
    if (other.kernel_id == 0) return Others::kRunnable;  // it has yet to start
    const TaskCall task = call_of_task(other.kernel_id);
    if (task.is_runnable) return Others::kRunnable;
    const bool is_stuck =
        other.is_in_sliced_wait ? task.call.number == SYS_futex : FutexWait::endless(task.call).has_value();
    if (!is_stuck) most = std::max(most, waits_for_input(task.call) ? Others::kAwaitingInput : Others::kAsleep);
  }
  return most;
}

u64 processor_time_of_others() {
  const u64 own = microseconds_on(CLOCK_THREAD_CPUTIME_ID);
  return microseconds_on(CLOCK_PROCESS_CPUTIME_ID) - own;
}

}  // namespace

Ending stand_by(Thread& self, u64 limit, FunctionRef<bool()> is_done) {
  constexpr u64 kShortestNap = 50;
  constexpr u64 kLongestNap = 4000;
  constexpr u64 kMostStretch = 8;
  constexpr u64 kLongestTurnAway = 200'000;
  constexpr int kLooksToBeSure = 3;  // one look sees the threads at different times
  const u64 start = microseconds_now();
  const u64 processor_at_start = processor_time_of_others();
  u64 idled = 0;  // by all of the others at once
  int stuck_looks = 0;
  for (u64 waited = 0; !is_done();) {
    const timespec nap{0, static_cast<long>(1000 * std::clamp(waited / 4, kShortestNap, kLongestNap))};
    kernel::nanosleep(&nap, nullptr);
    wait_out_pause(self);
    const Others others = look_at_others(self);
    const u64 waited_before = std::exchange(waited, microseconds_now() - start);
    if (others != Others::kRunnable) idled += waited - waited_before;
    const bool are_stuck = others == Others::kStuck || (others == Others::kAwaitingInput && 3 * idled >= limit);
    stuck_looks = are_stuck ? stuck_looks + 1 : 0;
    if (is_done()) break;
    if (stuck_looks == kLooksToBeSure) return Ending::kOthersStuck;
    if (waited < limit) continue;
    const i64 worked = static_cast<i64>(processor_time_of_others() - processor_at_start);
    const bool had_their_time = stuck_looks == 0 && static_cast<i64>(idled) + worked >= static_cast<i64>(limit);
    if (had_their_time || waited >= kMostStretch * limit + kLongestTurnAway) return Ending::kOutOfTime;
  }
  return Ending::kDone;
}

}  // namespace omnisan::explore
