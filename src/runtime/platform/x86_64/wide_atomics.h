// Atomic access to 16 bytes, without libatomic.
#pragma once

namespace omnisan {

// Returns what was there. Not inline, since its callers are compiled for processors that may lack the instruction.
__attribute__((target("cx16"), noinline)) inline __uint128_t compare_and_swap_wide(volatile __uint128_t* place,
                                                                                   __uint128_t expected,
                                                                                   __uint128_t wanted) {
  return __sync_val_compare_and_swap(place, expected, wanted);
}

}  // namespace omnisan
