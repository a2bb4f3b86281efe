// For each slot, the last epoch that is known to have happened before.
#pragma once

#include "abi/hot_word.h"
#include "base/vector.h"

namespace omnisan {

class VectorClock {
 public:
  Epoch operator[](Slot slot) const { return slot < epochs_.size() ? epochs_[slot] : 0; }
  bool empty() const { return epochs_.empty(); }
  bool has_seen(HotWord access) const { return access.epoch() <= (*this)[access.slot()]; }

  void set(Slot slot, Epoch epoch) {
    if (slot >= epochs_.size()) [[unlikely]]
      epochs_.resize(round_up(slot + 1, kLanes));
    epochs_[slot] = epoch;
  }

  // Takes the later epoch in each slot.
  void join(const VectorClock& other) {
    const usize size = other.epochs_.size();
    if (size > epochs_.size()) [[unlikely]]
      epochs_.resize(size);
    for (usize at = 0; at < size; at += kLanes) {
      const auto mine = load_unaligned<Lanes>(&epochs_[at]);
      store_unaligned(&epochs_[at], __builtin_elementwise_max(mine, load_unaligned<Lanes>(&other.epochs_[at])));
    }
  }

  void assign(const VectorClock& other) {
    epochs_.resize(other.epochs_.size());
    for (usize at = 0; at < epochs_.size(); at += kLanes) {
      store_unaligned(&epochs_[at], load_unaligned<Lanes>(&other.epochs_[at]));
      asm("" : "+r"(at));  // a clock is mostly too short to be worth a call of memcpy
    }
  }

  void clear() { epochs_.clear(); }

 private:
  // Signed, because SSE2 compares only those, and an epoch fits.
  using Lanes = i32 __attribute__((vector_size(16)));
  static constexpr usize kLanes = sizeof(Lanes) / sizeof(Epoch);

  Vector<Epoch> epochs_;  // a multiple of kLanes
};

}  // namespace omnisan
