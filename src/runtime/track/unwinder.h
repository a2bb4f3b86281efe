// Walks the calling thread's stack a frame at a time, with or without frame pointers.
//
// Each return address is looked up in its module's unwind table once. The step is then kept with the address's other
// facts, so that one search serves the tracker and the walk.
#pragma once

#include <bit>

#include "symbolize/unwind/step_cache.h"
#include "track/code_map.h"

namespace omnisan::track {

class Unwinder {
 public:
  // Starts at the caller of the function with this frame address, which must not have returned.
  explicit Unwinder(const void* frame)
      : pc_(static_cast<const uptr*>(frame)[1]),
        sp_(address_of(frame) + 16),
        bp_(static_cast<const uptr*>(frame)[0]),
        first_page_(round_down(address_of(frame), kPageSize)) {}

  uptr pc() const { return pc_; }

  OMNISAN_INLINE bool step(Code& code) {
    const auto known = std::bit_cast<KnownStep>(code.unwind_step.load(std::memory_order_relaxed));
    if (known.is_known == 0) [[unlikely]]
      return step_by_table(code);
    return take(known.step);
  }

 private:
  struct KnownStep {
    unwind::Step step;
    u32 is_known;
  };

  OMNISAN_INLINE bool take(unwind::Step step) {
    const uptr top = (step.is_based_on_frame_pointer != 0 ? bp_ : sp_) + step.frame_words * 8;
    if (step.is_outermost != 0 || top <= sp_) return false;
    if (step.saved_frame_pointer_words != 0) bp_ = read(top - step.saved_frame_pointer_words * 8);
    pc_ = read(top - 8);
    sp_ = top;
    return pc_ != 0;
  }

  // Zero where there is no memory: a fiber's outermost frame may lead anywhere.
  OMNISAN_INLINE uptr read(uptr address) {
    if (address - first_page_ <= kPageSize - 8) return load_unaligned<uptr>(pointer_to(address));
    return memory().read(address).value_or(0);
  }

  // Most walks in summary mode end before they need it.
  OMNISAN_INLINE unwind::StackMemory& memory() { return memory_ ? *memory_ : memory_.emplace(); }

  bool step_by_table(Code& code);

  uptr pc_;
  uptr sp_;
  uptr bp_;
  uptr first_page_;
  std::optional<unwind::StackMemory> memory_;
};

}  // namespace omnisan::track
