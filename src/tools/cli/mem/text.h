// Snapshots for people at a terminal.
#pragma once

#include "tools/cli/mem/symbols.h"

namespace omnisan::mem {

struct View {
  std::string scale;  // B, KiB, MiB or GiB; empty to suit each figure
  Order order = Order::kHeld;
  usize site_limit = 20;  // zero for all
};

std::string format_bytes(i64 bytes, std::string_view scale);

std::string summary_text(const Snapshot& snapshot, const View& view);
// The call sites with their stacks and, without a baseline, the map of virtual memory.
std::string detail_text(const Snapshot& snapshot, const View& view, Symbols& symbols);
// One line for each call site.
std::string brief_sites_text(const Snapshot& snapshot, const View& view, Symbols& symbols);
std::string list_text(const std::vector<Snapshot>& snapshots, const View& view);

// The sites that `view` shows.
std::vector<const Site*> shown_sites(const Snapshot& snapshot, const View& view);

}  // namespace omnisan::mem
