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

// Goes on in another function of the same type, which finds the compiled code's place as its own return address. Each
// of the two saves only the registers that it needs itself.
#define OMNISAN_JUMP(...) [[clang::musttail]] return __VA_ARGS__

#define OMNISAN_COMPILED_CALLER() ::omnisan::Caller::compiled(OMNISAN_RETURN_ADDRESS())
