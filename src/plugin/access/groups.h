// Gathers neighbouring accesses to one object, so that they share one test and one rare block.
#pragma once

#include "plugin/access/plan.h"

namespace omnisan {

// Sets the followers. The accesses of each block must be in their order, and have no taps yet.
void group_accesses(MutableArrayRef<PlannedAccess> accesses);

}  // namespace omnisan
