// The ucontext functions. Whoever gets control switches the shadow stack, since a fiber can also be left by a
// return or a long jump.
#include "check/fibers.h"

#include <ucontext.h>

#include "entry/interpose.h"

namespace omnisan {
namespace {

OMNISAN_KEEPS_REGISTERS __attribute__((used)) void on_fiber_start(Fiber* fiber) __asm__("omnisan_on_fiber_start");
OMNISAN_KEEPS_REGISTERS void on_fiber_start(Fiber* fiber) {
  const InRuntime inside;
  start_fiber(inside.thread, *fiber);
}

// Runs in place of a fiber's function, with the Fiber in r12 and the function in r13, and keeps its arguments.
__attribute__((naked)) void enter_fiber() {
  asm(R"(
    endbr64
    push %rdi
    .cfi_adjust_cfa_offset 8
    mov %r12, %rdi
    call omnisan_on_fiber_start
    pop %rdi
    .cfi_adjust_cfa_offset -8
    jmp *%r13)");
}

// Not inlined: the thread may be another than before the switch, and no thread-local address may be reused.
OMNISAN_NOINLINE void come_back_to(uptr top) {
  const InRuntime inside;
  resume_stack_of(inside.thread, pointer_to<StackSlot>(top & ~kCallbackTag));
  __omnisan_thread.top = top;
}

}  // namespace

// It is variadic. The tail call leaves the arguments beyond these where they are.
OMNISAN_INTERPOSE(void, makecontext, ucontext_t* context, void (*function)(), int count, uptr a, uptr b, uptr c) {
  const Range stack{address_of(context->uc_stack.ss_sp),
                    address_of(context->uc_stack.ss_sp) + context->uc_stack.ss_size};
  if (!stack.empty() && is_program_memory(stack)) {
    const InRuntime inside;
    context->uc_mcontext.gregs[REG_R12] = address_of(make_fiber(inside.thread, stack));
    context->uc_mcontext.gregs[REG_R13] = address_of(std::exchange(function, enter_fiber));
  }
  [[clang::musttail]] return OMNISAN_REAL(makecontext)(context, function, count, a, b, c);
}

OMNISAN_INTERPOSE(int, swapcontext, ucontext_t* from, const ucontext_t* to) {
  current_thread();
  const uptr top = __omnisan_thread.top;
  const int result = OMNISAN_REAL(swapcontext)(from, to);
  come_back_to(top);
  return result;
}

}  // namespace omnisan
