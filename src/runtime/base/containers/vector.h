// A growing array on the runtime's own allocator.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <utility>

#include "base/allocator.h"

namespace omnisan {

template <typename T>
class Vector {
 public:
  constexpr Vector() = default;
  Vector(const Vector& other) { append(other); }
  Vector(Vector&& other) noexcept { swap(other); }
  Vector& operator=(Vector other) noexcept {
    swap(other);
    return *this;
  }
  ~Vector() {
    clear();
    if (items_ != nullptr) internal_free(items_, capacity_ * kItemSize);
  }

  T* data() { return items_; }
  const T* data() const { return items_; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  usize size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](usize index) { return items_[index]; }
  const T& operator[](usize index) const { return items_[index]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

  T& push_back(T item) {
    reserve(size_ + 1);
    return *new (items_ + size_++) T(std::move(item));
  }

  T pop_back() {
    T last = std::move(back());
    truncate(size_ - 1);
    return last;
  }

  void append(std::span<const T> more) {
    reserve(size_ + more.size());
    std::uninitialized_copy(more.begin(), more.end(), end());
    size_ += more.size();
  }

  void insert(usize index, T item) {
    push_back(std::move(item));
    std::rotate(begin() + index, end() - 1, end());
  }

  void erase(usize index, usize count = 1) {
    std::move(begin() + index + count, end(), begin() + index);
    truncate(size_ - count);
  }

  template <typename Predicate>
  void erase_if(Predicate predicate) {
    truncate(std::remove_if(begin(), end(), predicate) - begin());
  }

  // New items are value-initialised.
  void resize(usize size) {
    if (size <= size_) return truncate(size);
    reserve(size);
    std::uninitialized_value_construct(end(), begin() + size);
    size_ = size;
  }

  void truncate(usize size) {
    std::destroy(begin() + size, end());
    size_ = size;
  }

  void clear() { truncate(0); }

  void reserve(usize capacity) {
    if (capacity > capacity_) [[unlikely]]
      grow(capacity);
  }

  void swap(Vector& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  static constexpr usize kItemSize = sizeof(T[1]);

  OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE void grow(usize wanted) {
    const usize capacity = std::bit_ceil(std::max<usize>(wanted, 4) * kItemSize) / kItemSize;
    T* larger = static_cast<T*>(internal_allocate(capacity * kItemSize));
    std::uninitialized_move(begin(), end(), larger);
    std::destroy(begin(), end());
    internal_free(items_, capacity_ * kItemSize);
    items_ = larger;
    capacity_ = capacity;
  }

  T* items_ = nullptr;
  usize size_ = 0;
  usize capacity_ = 0;
};

}  // namespace omnisan
