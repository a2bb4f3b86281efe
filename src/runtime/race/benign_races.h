// Memory on which the program has declared races harmless, for the rest of the run. Thread-safe.
#pragma once

#include "abi/types.h"

namespace omnisan {

void declare_races_benign(Range range);
bool are_races_benign(uptr address);

}  // namespace omnisan
