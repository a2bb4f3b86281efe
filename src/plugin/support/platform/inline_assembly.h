// Finds the atomic operations and fences in a statement of x86-64 inline assembly.
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

// A locked instruction, an exchange, or a lone volatile move.
struct AssemblyAtomic {
  Value* emit_address(Emitter& out) const;

  Value* base;  // a pointer or an integer
  i64 displacement = 0;
  Value* bit_number = nullptr;  // of a bit test, which reaches as far beyond its operand as this says
  u64 size = 0;
  u32 flags = 0;  // AccessFlags, by the processor's memory order
};

struct AssemblyEffects {
  SmallVector<AssemblyAtomic, 1> atomics;
  u32 fence_flags = 0;
  // Whether it surely ends without waiting for another thread: it has no jump, call or trap.
  bool is_straight = true;
};

// Empty for any call that is not inline assembly. What cannot be understood is left out.
AssemblyEffects read_inline_assembly(const CallBase& statement);

}  // namespace omnisan
