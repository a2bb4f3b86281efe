// The runtime's side of the shadow stack, which compiled code keeps.
#pragma once

#include "abi/thread_block.h"
#include "base/compiler.h"

namespace omnisan {

// The marks in StackSlot::site. If a slot has one, the slots below it have it too, and have not changed since.
inline constexpr uptr kSiteTraced = uptr{1} << 63;  // the trace has this frame, as the last of `depth`
inline constexpr uptr kSiteHasId = uptr{1} << 62;   // `stack_id` names the stack up to this frame

OMNISAN_INLINE uptr site_pc(const StackSlot& slot) { return slot.site & ~(kSiteTraced | kSiteHasId); }

OMNISAN_INLINE StackSlot* top_slot() { return pointer_to<StackSlot>(__omnisan_thread.top & ~kCallbackTag); }

// The slots of one thread or fiber. Two marked slots with no site lie at the bottom, so that a walk down from any
// slot ends without knowing whose stack it is on.
class ShadowStack {
 public:
  // Room for the frames that fit in a machine stack of `machine_size` bytes. Forgets all frames.
  void reset(usize machine_size);

  // The same for a fiber, of which there may be very many. Its lowest slot keeps `fiber` in `variables`.
  void reset_for_fiber(usize machine_size, uptr fiber);

  // The top of an empty stack.
  StackSlot* bottom() const { return slots_ + 1; }
  bool contains(const StackSlot* slot) const { return slot >= slots_ && slot < slots_ + capacity_; }

 private:
  void make_room(usize wanted);

  StackSlot* slots_ = nullptr;
  usize capacity_ = 0;
};

OMNISAN_INLINE bool is_bottom(const StackSlot& slot) { return slot.machine_frame == 0; }

// The code that called into the runtime.
struct Caller {
  // For a function that only compiled code calls.
  static OMNISAN_INLINE Caller compiled(uptr return_address) { return {return_address, 0, true}; }

  // For an interposed function, whose own code is at `entry`. A direct call from instrumented code returns to just
  // behind the site that it has stored.
  static OMNISAN_INLINE Caller of(uptr entry, uptr return_address) {
    constexpr uptr kLongestCall = 160;
    return {return_address, entry, return_address - site_pc(*top_slot()) < kLongestCall};
  }

  // The innermost slot whose site is a frame outside `pc`.
  OMNISAN_INLINE StackSlot* outer_slot() const { return top_slot() - (instrumented ? 1 : 0); }

  uptr pc;
  uptr entry;  // zero if the runtime's function is no frame of the stack
  bool instrumented;
};

}  // namespace omnisan
