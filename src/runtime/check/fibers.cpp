#include "check/fibers.h"

#include "base/hash_map.h"
#include "check/locals.h"

namespace omnisan {

struct Fiber {
  ShadowStack shadow_stack;
  Range machine_stack;
  StackSlot* suspended_at = nullptr;
};

namespace {

constinit SpinLock fibers_lock;
OMNISAN_GLOBAL HashMap<Fiber*> fibers;  // by the end of their machine stacks
OMNISAN_GLOBAL Vector<Fiber*> unused;
constinit usize next_sweep = 0;

// Null for a thread's own stack.
Fiber* fiber_of(const Thread& thread, const StackSlot* slot) {
  if (thread.shadow_stack.contains(slot)) return nullptr;
  while (!is_bottom(*slot)) --slot;
  // A zero further up is a slot that fibers with a switch of their own have shared.
  return site_pc(*slot) == 0 && slot[-1].site == slot->site ? pointer_to<Fiber>(slot[-1].variables) : nullptr;
}

void end_functions(Thread& thread, Fiber& fiber) {
  if (fiber.suspended_at == nullptr) return;
  const uptr top = std::exchange(__omnisan_thread.top, address_of(std::exchange(fiber.suspended_at, nullptr)));
  abandon_functions(thread, fiber.machine_stack);
  __omnisan_thread.top = top;
}

// Frees the fibers whose stacks have been freed, since their addresses may never come again.
void sweep(Thread& thread) {
  const usize first = unused.size();
  fibers.for_each([](u64 end, Fiber* fiber) {
    if (first_unaddressable({end - 1, end}) != end) unused.push_back(fiber);
  });
  for (Fiber* fiber : std::span(unused).subspan(first)) {
    end_functions(thread, *fiber);
    fibers.erase(fiber->machine_stack.end);
  }
  next_sweep = 2 * fibers.size() + 64;
}

void switch_stack(Thread& thread, StackSlot* top) {
  if (Fiber* left = fiber_of(thread, top_slot())) left->suspended_at = top_slot();
  // The trace has the callers of the stack that was left.
  for (StackSlot* slot = top; !is_bottom(*slot); --slot) slot->site &= ~kSiteTraced;
  __omnisan_thread.top = address_of(top);
}

}  // namespace

Fiber* make_fiber(Thread& thread, Range machine_stack) {
  const Locked locked(fibers_lock);
  if (fibers.size() >= next_sweep) sweep(thread);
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

void resume_stack_of(Thread& thread, StackSlot* slot) {
  Fiber* fiber = fiber_of(thread, slot);
  if (fiber == fiber_of(thread, top_slot()) &&
      thread.shadow_stack.contains(slot) == thread.shadow_stack.contains(top_slot())) {
    return;
  }
  switch_stack(thread, fiber != nullptr ? std::max(slot, std::exchange(fiber->suspended_at, nullptr)) : slot);
}

Range running_stack(const Thread& thread) {
  const Fiber* fiber = fiber_of(thread, top_slot());
  return fiber != nullptr ? fiber->machine_stack : thread.machine_stack;
}

}  // namespace omnisan
