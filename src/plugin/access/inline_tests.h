// The inline test of whether the runtime has to look at an access.
#pragma once

#include "plugin/access/plan.h"

namespace omnisan {

// A 64-bit value that is zero if all is well with each access of a leader's group. `current_word` is the thread's, and
// is loaded if it is null and needed.
Value* emit_alarm(Emitter& out, ArrayRef<PlannedAccess*> group, Value*& current_word);

}  // namespace omnisan
