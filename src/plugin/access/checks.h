// The inline checks of loads and stores, and their calls of the runtime.
#pragma once

#include "plugin/access/plan.h"

namespace omnisan {

// After the MemorySanitizer pass. It removes the accesses' taps.
void emit_access_checks(MutableArrayRef<PlannedAccess> accesses, const Settings& settings);

}  // namespace omnisan
