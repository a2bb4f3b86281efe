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

// If the intrinsic loads or stores only some elements, replaces it with LLVM's general one for that.
bool generalize_masked_access(IntrinsicInst& intrinsic);

// Which bits of its operands an intrinsic's result depends on.
struct Dependence {
  enum Kind : u8 {
    kPicks,              // each element is zero, or one of the other operands' that the operand `control` picks
    kPicksBySign,        // the same, where only the signs of `control` count
    kSigns,              // the sign of each element
    kNoCommonBit,        // whether `first & second` is zero
    kNoOtherBit,         // whether `~first & second` is zero
    kBothKindsOfBit,     // whether neither is
    kTruthTable,         // each bit is a function of that bit of three operands
    kNeighbours,         // each element comes from two that lie side by side
    kZeroedBySecond,     // each element comes from the first operand's, unless the second's is zero
    kUpToFirstOne,       // a count of leading or trailing zeros
    kTerminatedStrings,  // two strings, each up to its terminator
    kCountedStrings,     // two strings, each followed by its length
  };

  Kind kind;
  unsigned control = 0;
};

// Empty where the MemorySanitizer pass's own rule serves.
std::optional<Dependence> dependence_of(const IntrinsicInst& intrinsic);

// For an intrinsic that compares strings: how many characters its 128 bits hold.
unsigned characters_compared_by(const IntrinsicInst& intrinsic);

}  // namespace omnisan
