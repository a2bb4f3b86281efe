// The ucontext functions. Whoever gets control switches the shadow stack, since a fiber can also be left by a
// return or a long jump.
#include "lifetime/fibers.h"

#include <ucontext.h>

#include "entry/interpose.h"
#include "platform/x86_64/stack_switches.h"

namespace omnisan {
namespace {

OMNISAN_KEEPS_REGISTERS void on_fiber_start(void* fiber) {
  const InRuntime inside;
  start_fiber(inside.thread, *static_cast<Fiber*>(fiber));
}

// Not inlined: the thread may be another than before the switch, and no thread-local address may be reused.
OMNISAN_NOINLINE void come_back_to(uptr top) {
  const InRuntime inside;
  resume_stack_of(inside.thread, pointer_to<Activation>(top & ~kCallbackTag));
  __omnisan_thread.top = top;
}

}  // namespace

// It is variadic. The tail call leaves the arguments beyond these where they are.
OMNISAN_INTERPOSE(void, makecontext, ucontext_t* context, void (*function)(), int count, uptr a, uptr b, uptr c) {
  const Range stack{address_of(context->uc_stack.ss_sp),
                    address_of(context->uc_stack.ss_sp) + context->uc_stack.ss_size};
  if (!stack.empty() && is_program_memory(stack)) {
    const InRuntime inside;
    function = hook_fiber_start(*context, function, on_fiber_start, make_fiber(inside.thread, stack));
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
