// All that the plugin knows about x86-64.
#pragma once

#include "plugin/support/emitter.h"

namespace omnisan {

bool is_supported_target(const Module& module);

// The address space of the gs segment, in which the hot words lie.
inline constexpr unsigned kHotAddressSpace = 256;

inline constexpr u64 kVaListSize = 24;

// The address of the emitted instruction itself. The assembler gives it the emitter's source location.
Value* emit_own_address(Emitter& out);

// Where the return address of a call that is made now will be stored.
Value* emit_callee_frame(Emitter& out);

// Whether the intrinsic is a plain load of a vector from its first argument, with no alignment.
bool is_unaligned_vector_load(const IntrinsicInst& intrinsic);

}  // namespace omnisan
