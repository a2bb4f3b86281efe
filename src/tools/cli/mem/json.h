// Snapshots for programs, and for the page.
#pragma once

#include "tools/cli/mem/text.h"

namespace omnisan::mem {

// With `symbols`, it has the call sites that `view` shows and the map of virtual memory too.
std::string snapshot_json(const Snapshot& snapshot, const View& view, Symbols* symbols);
std::string list_json(const std::vector<Snapshot>& snapshots);

// What the page shows. It has every call site, so its stacks are indexes into one list of names. Safe within an HTML
// script element.
std::string page_json(const Snapshot& snapshot, Symbols& symbols);

}  // namespace omnisan::mem
