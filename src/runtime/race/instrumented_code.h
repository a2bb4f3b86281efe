// What the runtime knows about the instrumented modules of the process. Thread-safe.
#pragma once

#include <atomic>

#include "abi/types.h"

namespace omnisan {

// Relaxed loads keep what they read for a later fence only if the program has one.
inline constinit std::atomic<bool> program_has_acquire_fence{false};

// `pc` lies in an instrumented object file, and `flags` are its ModuleFlags.
void add_instrumented_code(uptr pc, u32 flags);

// A record keeps only the low half of its code address. This is the address with that half that lies nearest to
// instrumented code, or zero if there is none.
uptr code_address_from_low_half(u32 low_half);

}  // namespace omnisan
