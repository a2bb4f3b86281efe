// The most recent items of one thread, in mapped pages.
#pragma once

#include <type_traits>

#include "base/mapping.h"

namespace omnisan {

// One thread pushes. Another may read at the same time, and then can see an item that is half overwritten.
template <typename T>
class RingBuffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // With a capacity of zero it keeps nothing.
  explicit RingBuffer(usize capacity)
      : items_(capacity == 0 ? nullptr : static_cast<T*>(map_pages(capacity * sizeof(T), "a ring buffer"))),
        capacity_(capacity) {}
  ~RingBuffer() {
    if (items_ != nullptr) unmap_pages(items_, capacity_ * sizeof(T));
  }
  RingBuffer(const RingBuffer&) = delete;
  RingBuffer& operator=(const RingBuffer&) = delete;

  void push(const T& item) {
    if (capacity_ == 0) return;
    items_[next_] = item;
    wrapped_ |= next_ + 1 == capacity_;
    next_ = next_ + 1 == capacity_ ? 0 : next_ + 1;
  }

  usize size() const { return wrapped_ ? capacity_ : next_; }

  // Index 0 is the newest item.
  const T& operator[](usize age) const { return items_[(next_ + capacity_ - 1 - age) % capacity_]; }

 private:
  T* items_;
  usize capacity_;
  usize next_ = 0;
  bool wrapped_ = false;
};

}  // namespace omnisan
