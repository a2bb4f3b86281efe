// Finds global variables that two modules define, against the one-definition rule.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// After a module's globals have been added. `caller` is its constructor.
void check_double_definitions(Thread& thread, Caller caller);

}  // namespace omnisan
