// A program that defines a library's function itself reaches the original as __interceptor_NAME, in LLVM's sanitizers.
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

// The runtime has that name only for the functions that it defines. The others lead to the loader's next definition.
void resolve_interceptor_names(Module& module);

}  // namespace omnisan
