// Lets the other threads run for a bounded time.
#pragma once

#include "base/function_ref.h"
#include "thread/thread.h"

namespace omnisan::explore {

enum class Ending : u8 {
  kDone,
  kOthersStuck,  // each waits, with no limit, for a futex; or for input, and a third of the time has passed
  kOutOfTime,
};

// Sleeps until `is_done`, or until the others have had `limit` microseconds. While they are kept from a processor
// that takes longer, but never more than a fixed multiple. The thread stays inside the runtime, so its signals wait,
// but it gives way to a fork or a leak check.
Ending stand_by(Thread& self, u64 limit, FunctionRef<bool()> is_done);

}  // namespace omnisan::explore
