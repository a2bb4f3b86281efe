// Announces a step to the explore layer, from outside the runtime. A plain run pays one test.
#pragma once

#include "entry/in_runtime.h"
#include "explore/explore.h"

namespace omnisan {

OMNISAN_NOINLINE inline void announce_now(Step step, Caller caller, Range range) {
  in_runtime([&](Thread& thread) { explore::announce(thread, step, caller, range); });
}

// For a lock, a condition variable or a semaphore.
OMNISAN_INLINE void announce(Step step, Caller caller, const volatile void* object) {
  if (is_exploring) [[unlikely]]
    announce_now(step, caller, {address_of(object), address_of(object) + 1});
}

OMNISAN_INLINE void announce_atomic(const Thread& thread, uptr pc, Range range, u32 flags) {
  if (announces_accesses(thread)) [[unlikely]]
    announce_now((flags & kWrites) != 0 ? Step::kAtomicWrite : Step::kAtomicRead, Caller::compiled(pc), range);
}

}  // namespace omnisan
