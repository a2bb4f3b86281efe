// How compiled code learns, before a call, that the runtime need not hear of it.
//
// A callee is *quiet* if it is instrumented, or lies in a library whose synchronisation the runtime sees. The runtime
// judges each callee when it is first called, and leaves its verdict where the next call finds it.
#pragma once

#include "abi/types.h"

namespace omnisan {

// These bytes stand just before each instrumented function.
inline constexpr u64 kInstrumentedMark = 0x6e6173696e6d6fcc;

// An object file has one for each function that it calls by name and does not define.
struct NamedCallee {
  static constexpr uptr kQuiet = 1;

  uptr verdict;  // zero, kQuiet, or the runtime's own
  // From here to the function or to its stub. The function's address would keep the loader from binding it lazily.
  i32 distance;
};

// The quiet targets of calls through pointers, each at the place that some bits of its address give.
inline constexpr unsigned kQuietTargetShift = 4;
inline constexpr usize kQuietTargetCount = 1 << 16;

}  // namespace omnisan

extern "C" __attribute__((visibility("default"))) omnisan::uptr __omnisan_quiet_targets[omnisan::kQuietTargetCount];
