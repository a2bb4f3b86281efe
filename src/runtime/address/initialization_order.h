// Keeps a global variable unaddressable until the initialisers of its object file run. Thread-safe.
#pragma once

#include "address/globals.h"

namespace omnisan {

// As the module's constructors start.
void forbid_uninitialized_globals(Globals module);
void forget_initializers(Globals module);

void begin_initializers(uptr object_file);
void end_initializers();

// Whether the variable is one that this check makes unaddressable.
bool is_order_checked(const GuardedGlobal& global);

}  // namespace omnisan
