// The symbolizer's memory: mapped pages that are handed out in order and given back all at once.
#pragma once

#include <algorithm>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "platform/compiler.h"

namespace omnisan {

// For one thread at a time. When the kernel refuses memory the result is null or empty, and callers know less.
class Arena {
 public:
  constexpr Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Zeroed bytes, which cost memory only once they are touched.
  void* allocate(usize size);

  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    void* place = allocate(sizeof(T));
    return place == nullptr ? nullptr : new (place) T(std::forward<Arguments>(arguments)...);
  }

  template <typename T>
  std::span<const T> copy(std::span<const T> items) {
    void* place = items.empty() ? nullptr : allocate(items.size_bytes());
    if (place == nullptr) return {};
    return {static_cast<T*>(std::memcpy(place, items.data(), items.size_bytes())), items.size()};
  }

  // A zero byte follows the copy.
  std::string_view copy(std::string_view text) {
    auto* place = static_cast<char*>(allocate(text.size() + 1));
    if (place == nullptr) return {};
    return {place, std::copy(text.begin(), text.end(), place)};
  }

  // Has `pages` unmapped with the arena. On failure they are unmapped at once.
  bool adopt(Range pages);

 private:
  struct Mapping {
    Range pages;
    Mapping* earlier;
  };

  bool start_chunk();

  Range vacant_;
  Mapping* latest_ = nullptr;
};

// A growing array in an arena. Growth leaves the old copy in place, so a pointer to an item can still be read.
template <typename T>
class List {
 public:
  explicit List(Arena& arena) : arena_(&arena) {}

  bool push(const T& item) {
    if (size_ == capacity_ && !reserve(size_ + 1)) return false;
    new (items_ + size_++) T(item);
    return true;
  }

  bool append(std::span<const T> items) {
    if (!reserve(size_ + items.size())) return false;
    std::copy(items.begin(), items.end(), end());
    size_ += items.size();
    return true;
  }

  OMNISAN_NOINLINE bool reserve(usize wanted) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (wanted <= capacity_) return true;
    // Growing fourfold copies little, and the part that stays untouched is free.
    const usize capacity = std::max({wanted, 4 * capacity_, usize{4}});
    void* larger = arena_->allocate(capacity * sizeof(T));
    if (larger == nullptr) return false;
    if (size_ != 0) std::memcpy(larger, static_cast<const void*>(items_), size_ * sizeof(T));
    items_ = static_cast<T*>(larger);
    capacity_ = capacity;
    return true;
  }

  void pop() { --size_; }
  void clear() { size_ = 0; }

  usize size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return items_; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& back() const { return items_[size_ - 1]; }
  T& operator[](usize index) const { return items_[index]; }

 private:
  Arena* arena_;
  T* items_ = nullptr;
  usize size_ = 0;
  usize capacity_ = 0;
};

// Something that is made on first use, and may turn out not to exist.
template <typename T>
class Lazy {
 public:
  template <typename Make>
  T* get(const Make& make) {
    if (!std::exchange(tried_, true)) value_ = make();
    return value_;
  }

 private:
  T* value_ = nullptr;
  bool tried_ = false;
};

}  // namespace omnisan
