// Makes schedules that may show a run's findings again.
#pragma once

#include "tools/cli/explore/holds.h"

namespace omnisan::exploration {

// The holds of a run, as a replay needs them.
std::vector<Hold> all_holds_of(const Journal& journal);

// The simplest first. `duration` is the microseconds of a run without holds.
std::vector<std::vector<Hold>> replay_candidates(const Journal& journal, u64 duration);

}  // namespace omnisan::exploration
