// A snapshot's figures, kept to tell later what has changed.
#pragma once

#include "tools/cli/mem/snapshot.h"

namespace omnisan::mem {

// Fills in the changes of `now` since `earlier`, a snapshot of the same process.
void compare(Snapshot& now, const Snapshot& earlier, const std::string& name);

// These keep baselines beside the tracker file, and throw std::runtime_error with a message for the user.
void save_baseline(const Snapshot& snapshot, const std::string& name);
void compare_with_baseline(Snapshot& snapshot, const std::string& name);

}  // namespace omnisan::mem
