// The general registers of x86-64 in one frame, by their DWARF numbers.
#pragma once

#include <ucontext.h>
#include <iterator>
#include <optional>

#include "platform/compiler.h"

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

OMNISAN_INLINE Registers present_registers() {
  // The registers that a callee keeps, and the address at which they hold these values.
  constexpr unsigned kNumbers[] = {3, kFramePointer, kStackPointer, 12, 13, 14, 15, kProgramCounter};
  u64 values[std::size(kNumbers)];
  asm volatile(
      "mov %%rbx, 0(%0)\n"
      "mov %%rbp, 8(%0)\n"
      "mov %%rsp, 16(%0)\n"
      "mov %%r12, 24(%0)\n"
      "mov %%r13, 32(%0)\n"
      "mov %%r14, 40(%0)\n"
      "mov %%r15, 48(%0)\n"
      "1: lea 1b(%%rip), %%rax\n"
      "mov %%rax, 56(%0)\n"
      :
      : "D"(values)
      : "rax", "memory");
  Registers registers;
  for (usize index = 0; index < std::size(kNumbers); ++index) registers.set(kNumbers[index], values[index]);
  return registers;
}

inline Registers registers_in(const ucontext_t& context) {
  constexpr int kPlaces[kRegisterCount] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                           REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                           REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  Registers registers;
  for (unsigned number = 0; number < kRegisterCount; ++number)
    registers.set(number, context.uc_mcontext.gregs[kPlaces[number]]);
  return registers;
}

}  // namespace omnisan::unwind
