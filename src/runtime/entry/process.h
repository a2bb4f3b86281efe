// What the kernel gave the process. It can be read before the C library has started.
#pragma once

#include <string_view>

#include "abi/types.h"

namespace omnisan {

char** initial_arguments();
char** initial_environment();

// Null if the variable was not set.
const char* initial_variable(std::string_view name);

// The mapping that holds `address`, or an empty range.
Range mapping_around(uptr address);

// Maps the planes, once. If the layout of the process is in the way, it runs the program anew with another, or ends
// with a message that says what to change.
void claim_address_space();

// The main thread's stack, which it first enlarges, since instrumented frames are larger than native ones.
Range prepare_main_stack();

}  // namespace omnisan
