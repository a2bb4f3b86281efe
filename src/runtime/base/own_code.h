// Tells the runtime's code from the program's.
#pragma once

#include "platform/compiler.h"

// The linker's names for the two ends of this module's code.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], __etext[];

namespace omnisan {

inline bool is_runtime_code(uptr pc) { return Range{address_of(__ehdr_start), address_of(__etext)}.contains(pc); }

}  // namespace omnisan
