// Keeps the type of each `new` in the debug information, as abi/new_types.h describes.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// Must come before the optimizer, which drops clang's note when it inlines a `new` into a `try` or a scope with
// destructors.
void record_new_types(Module& module);

}  // namespace omnisan
