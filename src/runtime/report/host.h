// Tells the findings of instrumented modules from those of a plain program into which they were loaded.
#pragma once

#include "finding/finding.h"

namespace omnisan {

// Whether a frame of the finding lies in a module that was linked with the runtime, or may have been.
bool involves_instrumented_module(const Finding& finding);

}  // namespace omnisan
