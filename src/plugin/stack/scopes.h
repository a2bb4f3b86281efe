// The start and the end of the scope of a variable in a frame.
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

struct ScopedVariable {
  Value* address;
  u64 size;
  Value* description;
  u32 checks;
  bool has_guard;
  bool is_overwritten = false;
};

// Whether all of `variable` is written behind `start` before anything can read it, so that it needs no poison.
bool is_overwritten_after(const Instruction& start, const AllocaInst& variable, u64 size);

// With `may_branch`, a small variable's planes are written inline once the runtime has seen enough of it.
void emit_scope_start(const ScopedVariable& variable, Instruction* before, bool may_branch);
void emit_scope_end(const ScopedVariable& variable, Instruction* before, bool may_branch);

}  // namespace omnisan
