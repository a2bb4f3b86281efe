// Finds the type of a variable or a heap block in a binary's DWARF, and names a part of it.
#pragma once

#include "symbolize/dwarf/debug_info.h"
#include "symbolize/symbolize.h"

namespace omnisan {

// As `name_part`. `bias` turns the addresses of the question into those of the file.
u64 find_part(dwarf::DebugInfo& debug_info, uptr bias, const PartQuestion& question, Writer& out);

}  // namespace omnisan
