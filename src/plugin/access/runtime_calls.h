// The operations that the runtime checks as a whole: atomics, fences, copies and fills.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// Before the MemorySanitizer pass, from which it hides them. Returns the ModuleFlags that they call for.
uint32_t add_runtime_calls(Function& function, uint32_t checks);

}  // namespace omnisan
