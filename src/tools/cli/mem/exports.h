// Snapshots as files for other tools. Each function returns the file's bytes.
#pragma once

#include "tools/cli/mem/symbols.h"

namespace omnisan::mem {

// One page that needs nothing else. Throws if the installation lacks the libraries that draw it.
std::string html_page(const Snapshot& snapshot, Symbols& symbols);

// A gzipped profile.proto. With a baseline, it holds the changes.
std::string pprof_profile(const Snapshot& snapshot, Symbols& symbols);

}  // namespace omnisan::mem
