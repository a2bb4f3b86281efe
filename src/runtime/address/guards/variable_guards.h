// Finds out, when a local variable's scope ends, that foreign code wrote past it.
#pragma once

#include "abi/local_variables.h"
#include "thread/thread.h"

namespace omnisan {

OMNISAN_INLINE void write_guard_behind(Range variable) { store_unaligned(pointer_to(variable.end), kVariableGuard); }

OMNISAN_INLINE bool has_intact_guard(Range variable) {
  return load_unaligned<u64>(pointer_to(variable.end)) == kVariableGuard;
}

// `caller` is the end of the scope.
void report_damaged_guard(Thread& thread, Caller caller, Range variable);

// Verifies the guards of the variable-length arrays that `drop_blocks_after` is about to end.
void verify_guards_of_blocks(Thread& thread, Caller caller, uptr frame, uptr oldest_kept);

// A bad write has been reported, and the program goes on to make it.
void excuse_damage_in_frames(Range write);

}  // namespace omnisan
