// Recognises a few instructions by their first two bytes.
#pragma once

#include <array>

#include "platform/compiler.h"

namespace omnisan {

using InstructionStart = std::array<u8, 2>;

constexpr bool uses_hot_segment(InstructionStart code) {
  constexpr u8 kGsPrefix = 0x65;
  constexpr u8 kSizePrefix = 0x66;
  return code[code[0] == kSizePrefix ? 1 : 0] == kGsPrefix;
}

// The ud2 that compilers emit for __builtin_trap.
constexpr bool is_trap(InstructionStart code) { return code == InstructionStart{0x0f, 0x0b}; }

}  // namespace omnisan
