// A map from non-zero 64-bit keys to small values, on the runtime's own allocator. Not thread-safe.
#pragma once

#include "base/containers/vector.h"

namespace omnisan {

template <typename Value>
class HashMap {
 public:
  usize size() const { return size_; }

  // The pointer holds until the next change to the map.
  Value* find(u64 key) {
    if (size_ == 0) return nullptr;
    Entry& entry = entries_[position_of(key)];
    return entry.key == key ? &entry.value : nullptr;
  }

  // Adds a value-initialised entry if the key is new.
  Value& operator[](u64 key) {
    if (2 * (size_ + 1) > entries_.size()) grow();
    Entry& entry = entries_[position_of(key)];
    if (entry.key != key) ++size_;
    entry.key = key;
    return entry.value;
  }

  void erase(u64 key) {
    if (find(key) == nullptr) return;
    // Later entries of the same run move up, so that no lookup stops early at the hole.
    usize hole = position_of(key);
    for (usize at = next(hole); entries_[at].key != 0; at = next(at)) {
      const usize from_home = (at - home_of(entries_[at].key)) & mask();
      if (from_home >= ((at - hole) & mask())) entries_[std::exchange(hole, at)] = std::move(entries_[at]);
    }
    entries_[hole] = Entry{};
    --size_;
  }

  template <typename Visit>
  void for_each(Visit visit) {
    for (Entry& entry : entries_) {
      if (entry.key != 0) visit(entry.key, entry.value);
    }
  }

 private:
  struct Entry {
    u64 key = 0;
    Value value{};
  };

  usize mask() const { return entries_.size() - 1; }
  usize next(usize position) const { return (position + 1) & mask(); }
  usize home_of(u64 key) const { return hash_mix(key) & mask(); }

  usize position_of(u64 key) const {
    usize at = home_of(key);
    while (entries_[at].key != key && entries_[at].key != 0) at = next(at);
    return at;
  }

  void grow() {
    Vector<Entry> old = std::move(entries_);
    entries_.resize(std::max<usize>(4, 2 * old.size()));
    for (Entry& entry : old) {
      if (entry.key != 0) entries_[position_of(entry.key)] = std::move(entry);
    }
  }

  Vector<Entry> entries_;
  usize size_ = 0;
};

}  // namespace omnisan
