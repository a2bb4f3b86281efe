// The general registers of x86-64 in one frame, by their DWARF numbers.
#pragma once

#include <optional>

#include "base/compiler.h"

namespace omnisan::unwind {

inline constexpr unsigned kFramePointer = 6;
inline constexpr unsigned kStackPointer = 7;
inline constexpr unsigned kProgramCounter = 16;
inline constexpr unsigned kRegisterCount = 17;

class Registers {
 public:
  std::optional<u64> get(u64 number) const {
    if (number >= kRegisterCount || (known_ >> number & 1) == 0) return std::nullopt;
    return values_[number];
  }

  void set(unsigned number, std::optional<u64> value) {
    values_[number] = value.value_or(0);
    known_ = (known_ & ~(1U << number)) | u32{value.has_value()} << number;
  }

  // Keeps only what nearly every frame is found by.
  void forget_uncommon() { known_ &= 1U << kFramePointer | 1U << kStackPointer | 1U << kProgramCounter; }

 private:
  u64 values_[kRegisterCount] = {};
  u32 known_ = 0;
};

}  // namespace omnisan::unwind
