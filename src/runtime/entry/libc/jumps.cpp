// Exceptions and long jumps, which end functions without running their exits.
#include <csetjmp>
#include <csignal>

#include "base/fatal.h"
#include "entry/compiled/entry_points.h"
#include "entry/interpose.h"
#include "lifetime/fibers.h"
#include "lifetime/locals.h"
#include "lifetime/unannounced_fibers.h"
#include "platform/glibc/jump_buffer.h"

namespace omnisan {
namespace {

// Control goes on in the machine frame whose stack pointer is `target`. Only where that is on the stack that we know
// to be running is it certain that the frames below are dead, and not those of another fiber.
void land_at(Thread& thread, uptr target) {
  const Range stack = running_stack(thread);
  if (!stack.contains(target)) return;
  const Activation& top = *top_activation();
  if (!is_bottom(top) && !stack.contains(top.machine_frame)) {
    stack_t alternate{};
    kernel::sigaltstack(nullptr, &alternate);
    abandon_functions(thread, {address_of(alternate.ss_sp), address_of(alternate.ss_sp) + alternate.ss_size});
  }
  abandon_functions(thread, {stack.begin, target});
}

void prepare_long_jump(const __jmp_buf_tag* buffer) {
  Thread& thread = current_thread();
  // The jump may leave the handler of a fault that interrupted the runtime.
  enter(thread);
  land_at(thread, glibc::stack_pointer_in(*buffer));
  leave(thread);
}

template <typename Function>
Function* unwinder_function(std::atomic<void*>& known, const char* name) {
  if (known.load(std::memory_order_relaxed) == nullptr) known.store(find_in_cxx_libraries(name));
  if (known.load(std::memory_order_relaxed) == nullptr) fatal("cannot find the unwinder that throws this exception");
  return reinterpret_cast<Function*>(known.load(std::memory_order_relaxed));
}

constinit std::atomic<void*> real_set_ip{nullptr};
constinit std::atomic<void*> real_get_cfa{nullptr};

}  // namespace

#define OMNISAN_LONG_JUMP(name)                                     \
  OMNISAN_INTERPOSE(void, name, __jmp_buf_tag* buffer, int value) { \
    prepare_long_jump(buffer);                                      \
    OMNISAN_REAL(name)(buffer, value);                              \
  }

OMNISAN_LONG_JUMP(longjmp)
OMNISAN_LONG_JUMP(_longjmp)
OMNISAN_LONG_JUMP(siglongjmp)
OMNISAN_LONG_JUMP(__longjmp_chk)

// Every personality routine calls this just before it lands in a handler or a clean-up, instrumented or not. All
// the frames between here and there are on one stack.
OMNISAN_DEFINE(void, _Unwind_SetIP, void* context, uptr landing_pad) {
  const uptr target = unwinder_function<uptr(void*)>(real_get_cfa, "_Unwind_GetCFA")(context);
  const uptr here = address_of(__builtin_frame_address(0));
  in_runtime([&](Thread& thread) {
    if (here < target) abandon_functions(thread, {here, target});
  });
  unwinder_function<void(void*, uptr)>(real_set_ip, "_Unwind_SetIP")(context, landing_pad);
}

// For the ways that the functions above do not see: a static unwinder, vfork, setcontext.
void __omnisan_resume_function(Activation* activation) {
  if (__omnisan_thread.top == address_of(activation)) return;
  const InRuntime inside;
  resume_stack_of(inside.thread, activation);
  if (running_stack(inside.thread).contains(activation->machine_frame)) {
    land_at(inside.thread, activation->machine_frame & ~kCallbackTag);
  } else if (!inside.nested) {
    abandon_callees(inside.thread, *activation);
  }
  __omnisan_thread.top = address_of(activation);
}

}  // namespace omnisan
