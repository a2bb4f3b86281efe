// Code that may run before the runtime has started: the resolvers of indirect functions, and the hooks for default
// options and suppressions.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// Marks those functions to be left alone. They get copies of their own of the functions that they call by name in this
// module, so that those keep their checks for other callers. Around any other call the runtime lends them a thread.
void set_early_code_apart(Module& module);

}  // namespace omnisan
