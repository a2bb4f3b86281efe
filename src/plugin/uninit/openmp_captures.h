// clang passes variables to the function that it makes of an OpenMP region as arguments. It widens a small one to a
// word whose other bytes it leaves unset, and it also copies variables that the region only writes.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// Lets such arguments carry their shadow into the region, where a use decides, instead of being checked at the call.
// It runs before the optimizer, which would draw conclusions from their being marked as set.
void allow_unset_openmp_captures(Module& module);

}  // namespace omnisan
