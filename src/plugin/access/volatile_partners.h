// A lock that is taken in inline assembly is often watched and given back by plain volatile accesses.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// Makes an atomic of each volatile load and store that may touch the same variable as an atomic in the module's inline
// assembly. The machine code stays the same.
void make_volatile_partners_atomic(Module& module);

}  // namespace omnisan
