#include "thread/thread.h"

#include "symbolize/symbolize.h"
#include "thread/registry.h"

extern "C" {
constinit thread_local omnisan::ThreadBlock __omnisan_thread;
}

namespace omnisan {

Stack Thread::full_stack(Caller caller) {
  constexpr usize kRuntimeFrames = 32;
  Stack unwound;
  unwound.resize(kMostFrames + kRuntimeFrames);
  unwound.truncate(unwind_stack(unwound));
  unwound.erase(0, std::ranges::find(unwound, caller.pc) - unwound.begin());
  if (caller.entry != 0) unwound.insert(0, caller.entry);
  // Code without unwind tables ends the unwinding early, but not the shadow stack.
  Stack shadowed = frames_of(stack_id(caller));
  return unwound.size() >= shadowed.size() ? unwound : shadowed;
}

OMNISAN_KEEPS_REGISTERS void Thread::give_ids(Activation* outer) {
  Activation* activation = outer;
  while ((activation->site & kSiteHasId) == 0) --activation;
  StackId stack = activation->stack_id;
  while (activation++ != outer) {
    activation->stack_id = stack = stack_cache_.extend(stack_depot, stack, site_pc(*activation));
    activation->site |= kSiteHasId;
  }
}

OMNISAN_KEEPS_REGISTERS StackId Thread::find_stack_id(Caller caller) {
  give_ids(caller.outer_activation());
  const StackId stack = stack_cache_.extend(stack_depot, caller.outer_activation()->stack_id, caller.pc);
  return caller.entry != 0 ? stack_cache_.extend(stack_depot, stack, caller.entry) : stack;
}

OMNISAN_KEEPS_REGISTERS void Thread::trace_new_callers(Activation* outer) {
  Activation* activation = outer;
  while ((activation->site & kSiteTraced) == 0) --activation;
  u32 depth = activation->depth;
  while (activation++ != outer) {
    trace.set_caller(depth, site_pc(*activation));
    activation->depth = ++depth;
    activation->site |= kSiteTraced;
  }
}

void* map_thread_data(usize size) {
  constexpr usize kStride = 11 * 64;
  static constinit std::atomic<usize> calls{0};
  const usize offset = (calls.fetch_add(1, std::memory_order_relaxed) + 1) * kStride % kPageSize;
  return static_cast<u8*>(map_pages(offset + size, "a thread's data")) + offset;
}

void Thread::move_to_new_slot() { thread_registry.move_to_new_slot(*this); }

}  // namespace omnisan
