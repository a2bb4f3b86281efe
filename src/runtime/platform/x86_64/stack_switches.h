// Starting code on another stack.
#pragma once

#include <ucontext.h>
#include <utility>

#include "platform/compiler.h"

namespace omnisan {

// Calls `function` with `argument`, on the stack that ends at `top`.
__attribute__((naked, noinline)) inline void call_on_stack(const void* /*argument*/, void (* /*function*/)(const void*),
                                                           uptr /*top*/) {
  asm("push %rbp\n"
      ".cfi_def_cfa_offset 16\n"
      ".cfi_offset %rbp, -16\n"
      "mov %rsp, %rbp\n"
      ".cfi_def_cfa_register %rbp\n"
      "mov %rdx, %rsp\n"
      "call *%rsi\n"
      "leave\n"
      ".cfi_def_cfa %rsp, 8\n"
      "ret\n");
}

// Runs in place of a fiber's function and keeps its arguments. The hook is in r14, the hook's argument in r12 and the
// function in r13.
__attribute__((naked)) inline void enter_fiber() {
  asm(R"(
    endbr64
    push %rdi
    .cfi_adjust_cfa_offset 8
    mov %r12, %rdi
    call *%r14
    pop %rdi
    .cfi_adjust_cfa_offset -8
    jmp *%r13)");
}

using FiberFunction = void (*)();
using FiberHook = void(OMNISAN_KEEPS_REGISTERS*)(void*);

// Returns the function to give to makecontext, so that the fiber calls `hook` before `function`.
inline FiberFunction hook_fiber_start(ucontext_t& context, FiberFunction function, FiberHook hook, void* argument) {
  context.uc_mcontext.gregs[REG_R12] = address_of(argument);
  context.uc_mcontext.gregs[REG_R13] = address_of(function);
  context.uc_mcontext.gregs[REG_R14] = address_of(hook);
  return enter_fiber;
}

}  // namespace omnisan
