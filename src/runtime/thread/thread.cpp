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

void Thread::move_to_new_slot() { thread_registry.move_to_new_slot(*this); }

}  // namespace omnisan
