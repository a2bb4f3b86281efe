#include "lifetime/fibers.h"

#include "base/containers/hash_map.h"
#include "lifetime/locals.h"

namespace omnisan {

struct Fiber {
  ShadowStack shadow_stack;
  Range machine_stack;
  Activation* suspended_at = nullptr;
};

namespace {

constinit SpinLock<LockRank::kFibers> fibers_lock;
OMNISAN_GLOBAL HashMap<Fiber*> fibers OMNISAN_GUARDED_BY(fibers_lock);  // by the end of their machine stacks
OMNISAN_GLOBAL Vector<Fiber*> unused OMNISAN_GUARDED_BY(fibers_lock);
constinit usize next_clean_up OMNISAN_GUARDED_BY(fibers_lock) = 0;

// Null for a thread's own stack.
Fiber* fiber_of(const Thread& thread, const Activation* activation) {
  if (thread.shadow_stack.contains(activation)) return nullptr;
  while (!is_bottom(*activation)) --activation;
  // A zero further up is an activation that fibers with a switch of their own have shared.
  return site_pc(*activation) == 0 && activation[-1].site == activation->site
             ? pointer_to<Fiber>(activation[-1].variables)
             : nullptr;
}

void end_functions(Thread& thread, Fiber& fiber) {
  if (fiber.suspended_at == nullptr) return;
  const uptr top = std::exchange(__omnisan_thread.top, address_of(std::exchange(fiber.suspended_at, nullptr)));
  abandon_functions(thread, fiber.machine_stack);
  __omnisan_thread.top = top;
}

// Frees the fibers whose stacks have been freed, since their addresses may never come again.
void drop_dead_fibers(Thread& thread) OMNISAN_REQUIRES(fibers_lock) {
  const usize first = unused.size();
  fibers.for_each([](u64 end, Fiber* fiber) OMNISAN_LOCKS_UNANALYZED {
    if (first_unaddressable({end - 1, end}) != end) unused.push_back(fiber);
  });
  for (Fiber* fiber : std::span(unused).subspan(first)) {
    end_functions(thread, *fiber);
    fibers.erase(fiber->machine_stack.end);
  }
  next_clean_up = 2 * fibers.size() + 64;
}

void switch_stack(Thread& thread, Activation* top) {
  if (Fiber* left = fiber_of(thread, top_activation())) left->suspended_at = top_activation();
  // The trace has the callers of the stack that was left.
  for (Activation* activation = top; !is_bottom(*activation); --activation) activation->site &= ~kSiteTraced;
  __omnisan_thread.top = address_of(top);
}

}  // namespace

Fiber* make_fiber(Thread& thread, Range machine_stack) {
  const Locked locked(fibers_lock);
  if (fibers.size() >= next_clean_up) drop_dead_fibers(thread);
  Fiber*& fiber = fibers[machine_stack.end];
  if (fiber == nullptr) fiber = unused.empty() ? create<Fiber>() : unused.pop_back();
  end_functions(thread, *fiber);
  fiber->machine_stack = machine_stack;
  fiber->shadow_stack.reset_for_fiber(machine_stack.size(), address_of(fiber));
  clear_shadow(machine_stack);
  return fiber;
}

void start_fiber(Thread& thread, Fiber& fiber) {
  switch_stack(thread, fiber.shadow_stack.bottom());
  end_functions(thread, fiber);  // a context can be started more than once
}

void resume_stack_of(Thread& thread, Activation* activation) {
  Fiber* fiber = fiber_of(thread, activation);
  if (fiber == fiber_of(thread, top_activation()) &&
      thread.shadow_stack.contains(activation) == thread.shadow_stack.contains(top_activation())) {
    return;
  }
  switch_stack(thread,
               fiber != nullptr ? std::max(activation, std::exchange(fiber->suspended_at, nullptr)) : activation);
}

Range running_stack(const Thread& thread) {
  const Fiber* fiber = fiber_of(thread, top_activation());
  return fiber != nullptr ? fiber->machine_stack : thread.machine_stack;
}

}  // namespace omnisan
