// Sorting in place: no allocation, O(log n) stack, O(n log n) comparisons at worst and O(n) on sorted input.
#pragma once

#include <bit>
#include <functional>
#include <iterator>
#include <utility>

#include "platform/compiler.h"

namespace omnisan {
namespace detail {

// Gives up, and returns false, once it has moved more than `budget` items.
template <typename T, typename Less>
bool insertion_sort(T* items, usize count, Less& less, usize budget) {
  usize moves = 0;
  for (usize next = 1; next < count; ++next) {
    if (!less(items[next], items[next - 1])) continue;
    if (moves > budget) return false;
    T item = std::move(items[next]);
    usize hole = next;
    do {
      items[hole] = std::move(items[hole - 1]);
      --hole;
    } while (hole > 0 && less(item, items[hole - 1]));
    items[hole] = std::move(item);
    moves += next - hole;
  }
  return true;
}

template <typename T, typename Less>
void heap_sort(T* items, usize count, Less& less) {
  const auto sink = [&](usize parent, usize size) {
    for (usize child = 2 * parent + 1; child < size; parent = child, child = 2 * parent + 1) {
      if (child + 1 < size && less(items[child], items[child + 1])) ++child;
      if (!less(items[parent], items[child])) return;
      std::swap(items[parent], items[child]);
    }
  };
  for (usize parent = count / 2; parent-- > 0;) sink(parent, count);
  for (usize size = count; size-- > 1;) {
    std::swap(items[0], items[size]);
    sink(0, size);
  }
}

template <typename T, typename Less>
T* median(T* a, T* b, T* c, Less& less) {
  if (less(*b, *a)) std::swap(a, b);
  if (!less(*c, *b)) return b;
  return less(*c, *a) ? a : c;
}

template <typename T, typename Less>
T* choose_pivot(T* items, usize count, Less& less) {
  const usize step = (count - 1) / 8;
  const auto around = [&](usize eighth) {
    return median(items + (eighth - 1) * step, items + eighth * step, items + (eighth + 1) * step, less);
  };
  if (count < 128) return median(items + 2 * step, items + 4 * step, items + 6 * step, less);
  return median(around(1), around(4), around(7), less);
}

struct Partition {
  usize pivot;  // no item before it is greater, and none after it is less
  bool was_in_order;
};

// Both scans stop at a key that equals the pivot, so that equal keys are split evenly.
template <typename T, typename Less>
Partition partition(T* items, usize count, Less& less) {
  std::swap(items[0], *choose_pivot(items, count, less));
  usize low = 1;
  usize high = count - 1;
  bool was_in_order = true;
  for (;; ++low, --high) {
    while (low <= high && less(items[low], items[0])) ++low;
    while (low <= high && less(items[0], items[high])) --high;
    if (low >= high) break;
    std::swap(items[low], items[high]);
    was_in_order = false;
  }
  std::swap(items[0], items[high]);
  return {high, was_in_order};
}

// Recurses into the smaller part only. `patience` is how many lopsided partitions may precede the heap sort.
template <typename T, typename Less>
void quick_sort(T* items, usize count, Less& less, unsigned patience) {
  constexpr usize kFew = 16;
  while (count > kFew) {
    if (patience == 0) return heap_sort(items, count, less);
    const auto [before, was_in_order] = partition(items, count, less);
    const usize after = count - before - 1;
    if (before < count / 8 || after < count / 8) {
      --patience;
    } else if (was_in_order && insertion_sort(items, count, less, kFew)) {
      return;
    }
    if (before < after) {
      quick_sort(items, before, less, patience);
      items += before + 1;
      count = after;
    } else {
      quick_sort(items + before + 1, after, less, patience);
      count = before;
    }
  }
  insertion_sort(items, count, less, kFew * kFew);
}

}  // namespace detail

// Sorts contiguous `items`, and is not stable. Even if `less` is no strict weak order, it stays inside them and ends.
template <typename Items, typename Less = std::less<>>
  requires requires(Items& items) { std::data(items); }
void sort(Items&& items, Less less = {}) {
  const usize count = std::size(items);
  if (detail::insertion_sort(std::data(items), count, less, 0)) return;
  detail::quick_sort(std::data(items), count, less, std::bit_width(count));
}

}  // namespace omnisan
