// One announced step, as the parts of this layer take it.
#pragma once

#include "schedule/schedule.h"
#include "thread/thread.h"

namespace omnisan::explore {

using schedule::Step;

// The `number`th time that any thread came by `stack` to `step`.
struct Arrival {
  StackId stack = 0;
  u32 number = 0;
  Step step = Step::kRead;
};

struct Event {
  Arrival arrival;
  Range range;  // of a lock or the like, its first byte
};

constexpr bool is_access(Step step) { return step <= Step::kAtomicWrite; }
constexpr bool takes_lock(Step step) { return step == Step::kLock || step == Step::kWake; }
constexpr bool is_plain(Step step) { return step == Step::kRead || step == Step::kWrite || step == Step::kFree; }
constexpr bool changes(Step step) { return step == Step::kWrite || step == Step::kAtomicWrite || step == Step::kFree; }

// Whether their order matters, if they are about the same bytes.
constexpr bool conflict(Step earlier, Step later) {
  return changes(earlier) || changes(later) || (earlier == Step::kWait && later == Step::kNotify);
}

}  // namespace omnisan::explore
