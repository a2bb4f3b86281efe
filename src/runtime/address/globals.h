// The gaps around the global variables of the loaded modules. Thread-safe.
#pragma once

#include <optional>
#include <span>

#include "abi/globals.h"

namespace omnisan {

// Each does nothing if it has been done for this module.
void add_globals(std::span<const GuardedGlobal> module);
void remove_globals(std::span<const GuardedGlobal> module);

// The variable that holds `address`, or to whose gaps it belongs. Between two variables that is the nearer.
std::optional<GuardedGlobal> global_near(uptr address);

}  // namespace omnisan
