// Tells the runtime of each call that may go into a library which nobody has described. See abi/callees.h.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>

#include "plugin/support/emitter.h"

namespace omnisan {

// Puts the mark before the function by which the runtime knows it from foreign code.
void mark_as_instrumented(Function& function);

// Whether the callee belongs to the C or C++ library or to OpenMP's, however that is linked.
bool is_modelled_callee(const CallBase& call, const TargetLibraryInfo& library);

// The arguments of a C++ function that is defined elsewhere which are `this` or references, and may lie on the heap.
SmallVector<unsigned, 2> references_passed_by(const CallBase& call);

// For a callee that is known to be foreign: a freed object is not to be passed to it.
void emit_reference_checks(Emitter& out, CallBase& call, ArrayRef<unsigned> references);

// Before the call. If the runtime wants to hear of the return too, it tags the top of the shadow stack.
void emit_foreign_call_test(Emitter& out, CallBase& call, ArrayRef<unsigned> references);

// Also puts the top back to the caller's `activation`: a callee that switches stacks unseen returns with another's.
void emit_foreign_return_test(Emitter& out, Value* activation);

}  // namespace omnisan
