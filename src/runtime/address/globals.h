// The gaps around the global variables of the loaded modules. Thread-safe.
#pragma once

#include <optional>
#include <span>

#include "abi/globals.h"
#include "base/function_ref.h"
#include "finding/finding.h"

namespace omnisan {

using Globals = std::span<const GuardedGlobal>;

// Each does nothing, and returns false, if it has been done for this module.
bool add_globals(Globals module);
bool remove_globals(Globals module);

// Leaves out the thread-local ones. `visit` runs under the table's lock.
void for_each_global(FunctionRef<void(const GuardedGlobal&)> visit);

// The variable that holds `address`, or to whose gaps it belongs. Between two variables that is the nearer.
std::optional<GuardedGlobal> global_near(uptr address);

Evidence evidence_of_global(const GuardedGlobal& global);

void set_gaps_addressable(const GuardedGlobal& global, bool addressable);

// The one of `globals` that an access at `address` was meant for, if it lies in any of them or in their gaps.
std::optional<GuardedGlobal> nearest_global(Globals globals, uptr address);

}  // namespace omnisan
