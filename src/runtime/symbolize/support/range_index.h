// Finds the ranges that hold an address, among ranges that may nest and overlap.
#pragma once

#include <algorithm>
#include <functional>

#include "base/containers/sort.h"
#include "symbolize/support/arena.h"

namespace omnisan {

template <typename T>
class RangeIndex {
 public:
  explicit RangeIndex(Arena& arena) : items_(arena) {}

  void add(Range range, const T& value) {
    if (!range.empty()) items_.push({range, 0, value});
    sorted_ = false;
  }

  // Of the values whose range holds `address`, the one that `precedes` the others. Null if there is none.
  template <typename Precedes = std::less<>>
  const T* find(u64 address, Precedes precedes = {}) {
    if (!sorted_) sort_items();
    const T* best = nullptr;
    const Item* item = std::partition_point(items_.begin(), items_.end(),
                                            [&](const Item& candidate) { return candidate.range.begin <= address; });
    while (item != items_.begin() && item[-1].reach > address) {
      --item;
      if (item->range.contains(address) && (best == nullptr || precedes(item->value, *best))) best = &item->value;
    }
    return best;
  }

 private:
  struct Item {
    Range range;
    u64 reach;  // the greatest end of this range and those before it
    T value;
  };

  void sort_items() {
    sort(items_, [](const Item& a, const Item& b) { return a.range.begin < b.range.begin; });
    u64 reach = 0;
    for (Item& item : items_) item.reach = reach = std::max(reach, item.range.end);
    sorted_ = true;
  }

  List<Item> items_;
  bool sorted_ = true;
};

}  // namespace omnisan
