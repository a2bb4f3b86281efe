// The number by which reports name a thread.
#pragma once

#include "abi/types.h"

namespace omnisan {

// Threads are numbered in the order of their creation, from the main thread's 0.
using ThreadId = u32;
inline constexpr ThreadId kNoThread = ~ThreadId{0};

}  // namespace omnisan
