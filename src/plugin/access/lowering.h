// Rewrites the unusual ways to touch memory as plain loads and stores, so that one mechanism checks them all.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// Masked vector accesses become one conditional access for each element. With `expand_small_copies`, so do short copies
// and fills of a known length.
void lower_to_plain_accesses(Function& function, bool expand_small_copies);

}  // namespace omnisan
