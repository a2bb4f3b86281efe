// Corrections to the code in the headers of well-known libraries. It is instrumented with the program, but counts on
// things that happen unseen in the prebuilt half of its library, or on more than its memory orders promise.
#pragma once

#include "plugin/support/llvm.h"

namespace omnisan {

// Before the optimizer, which would inline the functions that these know by name.
void model_headers(Module& module);

// Tells the runtime of the libraries whose models are turned off.
void mark_unmodelled_libraries(Module& module);

}  // namespace omnisan
