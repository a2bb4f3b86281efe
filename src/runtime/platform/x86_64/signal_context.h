// What the kernel saves when it interrupts a thread, and how it takes a signal's action.
#pragma once

#include <ucontext.h>
#include <algorithm>
#include <csignal>
#include <cstring>
#include <span>

#include "platform/compiler.h"

namespace omnisan {

class SavedRegisters {
 public:
  explicit SavedRegisters(const ucontext_t& context) : machine_(context.uc_mcontext) {}

  uptr pc() const { return machine_.gregs[REG_RIP]; }
  uptr stack_pointer() const { return machine_.gregs[REG_RSP]; }
  long system_call_result() const { return machine_.gregs[REG_RAX]; }
  bool is_write_fault() const { return (machine_.gregs[REG_ERR] & 2) != 0; }

  std::span<const uptr> general() const { return {reinterpret_cast<const uptr*>(machine_.gregs), REG_RSP}; }
  bool hold(uptr value) const { return std::ranges::find(general(), value) != general().end(); }

  // Where their values lie.
  Range general_storage() const { return {address_of(&machine_.gregs), address_of(&machine_.gregs + 1)}; }
  Range vector_storage() const {
    if (machine_.fpregs == nullptr) return {};
    return {address_of(&machine_.fpregs->_xmm), address_of(&machine_.fpregs->_xmm + 1)};
  }

 private:
  const mcontext_t& machine_;
};

// For a thread that was interrupted at the end of a system call.
inline void repeat_system_call(ucontext_t& context, long number) {
  constexpr greg_t kCallLength = 2;
  context.uc_mcontext.gregs[REG_RAX] = number;
  context.uc_mcontext.gregs[REG_RIP] -= kCallLength;
}

// The kernel's context is shorter than the C library's, and points at its floating-point state.
inline void copy_signal_context(ucontext_t& to, const ucontext_t& from) {
  std::memcpy(&to, &from, offsetof(ucontext_t, uc_sigmask) + sizeof(u64));
  if (from.uc_mcontext.fpregs != nullptr) to.__fpregs_mem = *from.uc_mcontext.fpregs;
  to.uc_mcontext.fpregs = &to.__fpregs_mem;
}

// As rt_sigaction takes it.
struct KernelAction {
  static constexpr u64 kHasRestorer = 0x04000000;

  void (*handler)(int, siginfo_t*, void*);
  u64 flags;
  uptr restorer;
  u64 mask;
};

}  // namespace omnisan
