#include "lifetime/unannounced_fibers.h"

#include <csignal>

#include "base/containers/hash_map.h"
#include "lifetime/fibers.h"
#include "lifetime/locals.h"

namespace omnisan {
namespace {

// The frames of functions that seem to have ended. They stay in use for a good while longer, since a library that
// copies its fibers' stacks away and back makes suspended functions seem so too.
class Orphans {
 public:
  void add(Thread& thread, uptr frame) {
    usize bytes = 0;
    for (uptr part = frame; part != 0; part = frame_header(part).next) bytes += frame_around(part).size();
    while (count_ != 0 && (count_ == kMostFrames || bytes_ + bytes > kMostBytes)) end_oldest(thread);
    // Whoever enters the frame again overwrites this mark.
    frame_header(frame).machine_frame = 0;
    orphans_[(oldest_ + count_++) % kMostFrames] = {frame, bytes};
    bytes_ += bytes;
  }

 private:
  static constexpr usize kMostFrames = 16384;
  static constexpr usize kMostBytes = 4 * kMiB;

  struct Orphan {
    uptr frame;
    usize bytes;
  };

  void end_oldest(Thread& thread) {
    const Orphan orphan = orphans_[oldest_++ % kMostFrames];
    --count_;
    bytes_ -= orphan.bytes;
    if (frame_header(orphan.frame).is_live_for(0)) abandon_frame(thread, orphan.frame);
  }

  Orphan orphans_[kMostFrames] = {};
  usize oldest_ = 0;
  usize count_ = 0;
  usize bytes_ = 0;
};

// Whether the memory of a machine frame has been freed or unmapped.
bool is_gone(uptr machine_frame) {
  u8 byte = 0;
  return !is_addressable({machine_frame, machine_frame + 1}) || !try_read_memory(&byte, machine_frame, 1);
}

bool is_on_signal_stack() {
  stack_t present{};
  kernel::sigaltstack(nullptr, &present);
  return (present.ss_flags & SS_ONSTACK) != 0;
}

class UnannouncedFibers {
 public:
  // The bottom of an empty shadow stack for the fiber that starts at `machine_frame`. Null for a signal handler, which
  // goes on above the function that it has interrupted.
  Activation* start(Thread& thread, uptr machine_frame) {
    const Locked locked(lock_);
    if (ShadowStack* known = by_first_frame_.find(machine_frame)) {
      end_all(thread, *known, machine_frame);
      return known->bottom();
    }
    if (is_on_signal_stack()) return nullptr;
    if (by_first_frame_.size() >= next_clean_up_) drop_dead(thread);
    return (by_first_frame_[machine_frame] = unused_.empty() ? make_shadow_stack() : unused_.pop_back()).bottom();
  }

  void end_callees(Thread& thread, Activation& caller) {
    const Locked locked(lock_);
    end_above(thread, caller, caller.machine_frame);
  }

 private:
  // Nothing tells the size of these stacks. But a program that has many has small ones.
  ShadowStack make_shadow_stack() OMNISAN_REQUIRES(lock_) {
    ShadowStack made;
    made.reset_for_fiber(std::max(8 * kGiB / (by_first_frame_.size() + 1), kMiB), 0);
    return made;
  }

  // A gap between machine frames ends the walk, since another stack's functions may have used these activations.
  void end_above(Thread& thread, Activation& caller, uptr callers_frame) OMNISAN_REQUIRES(lock_) {
    for (Activation* activation = &caller + 1; is_near_below(activation->machine_frame, callers_frame); ++activation) {
      callers_frame = std::exchange(activation->machine_frame, 0);
      const uptr frame = std::exchange(activation->variables, 0);
      if (frame != 0 && frame_header(frame).is_live_for(callers_frame)) orphans_.add(thread, frame);
    }
  }

  void end_all(Thread& thread, const ShadowStack& stack, uptr first_frame) OMNISAN_REQUIRES(lock_) {
    end_above(thread, *stack.bottom(), first_frame + sizeof(uptr));
  }

  void drop_dead(Thread& thread) OMNISAN_REQUIRES(lock_) {
    Vector<uptr> dead;
    by_first_frame_.for_each([&](uptr first_frame, const ShadowStack&) {
      if (is_gone(first_frame)) dead.push_back(first_frame);
    });
    for (const uptr first_frame : dead) {
      end_all(thread, unused_.push_back(by_first_frame_[first_frame]), first_frame);
      by_first_frame_.erase(first_frame);
    }
    next_clean_up_ = 2 * by_first_frame_.size() + 64;
  }

  SpinLock<LockRank::kFibers> lock_;
  HashMap<ShadowStack> by_first_frame_ OMNISAN_GUARDED_BY(lock_);
  Vector<ShadowStack> unused_ OMNISAN_GUARDED_BY(lock_);
  usize next_clean_up_ OMNISAN_GUARDED_BY(lock_) = 0;
  Orphans orphans_ OMNISAN_GUARDED_BY(lock_);
};

OMNISAN_GLOBAL UnannouncedFibers unannounced_fibers;

}  // namespace

void notice_stack_switch(Thread& thread, uptr machine_frame) {
  if (thread.machine_stack.contains(machine_frame) || !is_program_memory(machine_frame)) return;
  Activation* outer = top_activation();
  const bool has_large_caller =
      machine_frame < outer->machine_frame && Caller::of(0, *pointer_to<uptr>(machine_frame)).instrumented;
  if (has_large_caller || running_stack(thread).contains(machine_frame)) return;
  Activation* bottom = unannounced_fibers.start(thread, machine_frame);
  if (bottom == nullptr) return;
  // No switch back will be seen, so in the trace the fiber's callers must not replace those of the thread's own stack.
  if (thread.shadow_stack.contains(outer)) {
    bottom->depth = thread.traced_place(0, outer).depth;
  } else {
    while (!is_bottom(*outer)) --outer;
    bottom->depth = site_pc(*outer) == 0 ? outer->depth : 0;
  }
  __omnisan_thread.top = address_of(bottom) | (__omnisan_thread.top & kCallbackTag);
}

void abandon_callees(Thread& thread, Activation& activation) { unannounced_fibers.end_callees(thread, activation); }

}  // namespace omnisan
