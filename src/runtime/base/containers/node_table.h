// An append-only array of nodes that threads share without locks, each named by a 32-bit index.
#pragma once

#include <atomic>

#include "base/exhaustion.h"
#include "base/mapping.h"

namespace omnisan {

// Index 0 is a node like any other, zero at first, that `add` never hands out. Nodes start as zero bytes and never
// move.
template <typename Node>
class NodeTable {
 public:
  // Uses `capacity` zeroed nodes at `storage`, which may lie in a file that another process reads.
  void attach(void* storage, u32 capacity, u32 used = 1) {
    nodes_ = static_cast<Node*>(storage);
    capacity_ = capacity;
    size_.store(used, std::memory_order_relaxed);
  }

  // Such a table warns once if it gets full.
  void map(u32 capacity, const char* purpose) {
    attach(map_pages(capacity * sizeof(Node), purpose), capacity);
    purpose_ = purpose;
  }

  // The index of a new node, or 0 if the table is full.
  u32 add() {
    if (size_.load(std::memory_order_relaxed) >= capacity_) return 0;
    const u32 index = size_.fetch_add(1, std::memory_order_relaxed);
    if (index + 1 == capacity_ && purpose_ != nullptr) warn_of_full_table(purpose_);
    return index < capacity_ ? index : 0;
  }

  u32 size() const {
    const u32 size = size_.load(std::memory_order_relaxed);
    return size < capacity_ ? size : capacity_;
  }

  Node& operator[](u32 index) const { return nodes_[index]; }

 private:
  Node* nodes_ = nullptr;
  u32 capacity_ = 0;
  const char* purpose_ = nullptr;
  alignas(64) std::atomic<u32> size_{0};
};

// Finds the node that `matches` in the list that starts at `head` and is linked by `Node::next`, or else adds one
// at the front, set up by `fill`. Lock-free. Returns 0 if the table is full.
template <typename Node, typename Matches, typename Fill>
u32 find_or_add(NodeTable<Node>& table, std::atomic<u32>& head, Matches matches, Fill fill) {
  u32 first = head.load(std::memory_order_acquire);
  u32 searched = 0;
  u32 fresh = 0;
  for (;;) {
    for (u32 at = first; at != searched; at = table[at].next) {
      if (matches(table[at])) return at;
    }
    if (fresh == 0) {
      fresh = table.add();
      if (fresh == 0) return 0;
      fill(table[fresh]);
    }
    table[fresh].next = searched = first;
    if (head.compare_exchange_strong(first, fresh, std::memory_order_acq_rel)) return fresh;
  }
}

}  // namespace omnisan
