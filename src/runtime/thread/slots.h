// Hands out the places in the vector clocks, and remembers who held each.
#pragma once

#include <optional>

#include "base/thread_id.h"
#include "thread/vector_clock.h"

namespace omnisan {

// A slot that is used again continues its epochs, which says that its earlier holder happened before the new one.
// That is true if the new thread has seen the earlier one's end, as after a join. Otherwise it can hide a race
// between the two, so such a slot is reused only when many have piled up.
//
// Not thread-safe.
class Slots {
 public:
  static constexpr usize kMostWaiting = 1024;

  struct Grant {
    Slot slot;
    Epoch epoch;
  };

  // Empty if every slot is taken or used up.
  std::optional<Grant> take(ThreadId thread, const VectorClock& seen);
  void give_back(Slot slot, Epoch last_epoch, Epoch epoch_limit);

  // One that has never been used, and that no thread will get. Empty if there is none.
  std::optional<Slot> reserve();

  // kNoThread if very many threads have come since.
  ThreadId holder_of(HotWord access) const;

  // Adds the end of every slot that is not held now.
  void add_ends_to(VectorClock& clock) const { clock.join(ends_); }

 private:
  struct Tenure {
    Epoch first_epoch;
    ThreadId thread;
  };

  void forget_threads_before(ThreadId first_kept);

  Vector<Vector<Tenure>> tenures_;
  Vector<Slot> waiting_;  // oldest first
  VectorClock ends_;
};

}  // namespace omnisan
