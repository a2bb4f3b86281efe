// The declarations of the functions that compiled code calls.
#pragma once

#include "abi/entry_points.h"
#include "entry/in_runtime.h"

namespace omnisan {

#define OMNISAN_USUAL
#define OMNISAN_RARE OMNISAN_KEEPS_REGISTERS
#define ENTRY(convention, result, name, ...) OMNISAN_EXPORT OMNISAN_##convention result __omnisan_##name(__VA_ARGS__);
OMNISAN_ENTRY_POINTS(ENTRY)
#undef ENTRY

}  // namespace omnisan

#define OMNISAN_COMPILED_CALLER() ::omnisan::Caller::compiled(OMNISAN_RETURN_ADDRESS())
