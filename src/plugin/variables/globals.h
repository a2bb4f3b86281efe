// Puts gaps around a module's global variables.
#pragma once

#include "plugin/variables/variable_info.h"

namespace omnisan {

// The variables that can have gaps. Ask before the instrumentation adds its own.
std::vector<GlobalVariable*> choose_globals(Module& module);

// Replaces each by an alias into a larger object, so its symbol keeps its size. Do it last, since the other steps
// reason about the variables' types.
void guard_globals(Module& module, ArrayRef<GlobalVariable*> globals, VariableInfo& info);

}  // namespace omnisan
