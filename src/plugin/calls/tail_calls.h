// Calls in tail position, which a program may chain without end.
//
// The first few in a row stay calls, so that reports name their callers. Each has a twin that leaves the function and
// jumps, as the optimizer meant it to, and the shadow stack counts the row to choose between them (abi/thread_block.h).
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

struct TailCall {
  BranchInst* choice;  // its condition is yet to be set, and leads to `jump` if it holds
  CallInst* jump;
};

// By the call that stays one.
using TailCalls = DenseMap<const CallBase*, TailCall>;

// Before any other instrumentation. Until `finish_jump`, a twin passes for a forced tail call, which all later steps
// take as an exit of its function.
TailCalls add_jumps_to_tail_calls(Module& module);
void finish_jump(CallInst& jump);

// Whether the program itself has demanded that the call be a jump.
bool is_forced_tail_call(const User* user);

}  // namespace omnisan
