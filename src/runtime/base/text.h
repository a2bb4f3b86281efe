// Formatting without allocation.
#pragma once

#include <concepts>
#include <string_view>

#include "platform/compiler.h"

namespace omnisan {

// What a search in a string_view returns if it finds nothing.
inline constexpr usize kNowhere = std::string_view::npos;

// Prints as 0x followed by at least `digits` hexadecimal digits.
struct Hex {
  u64 value;
  unsigned digits = 1;
};

// Appends to a buffer that someone else owns. When the buffer is full it asks `make_room`; text that still does
// not fit is cut off.
class Writer {
 public:
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  Writer& operator<<(std::string_view text);
  Writer& operator<<(const char* text) { return *this << std::string_view(text); }
  Writer& operator<<(char letter) { return *this << std::string_view(&letter, 1); }
  Writer& operator<<(Hex number);

  template <std::integral Integer>
  Writer& operator<<(Integer number) {
    const bool negative = number < 0;
    if (negative) *this << '-';
    return put_digits(negative ? 0 - static_cast<u64>(number) : static_cast<u64>(number), 10, 1);
  }

  Writer& put_digits(u64 number, unsigned base, unsigned least_digits);

  std::string_view view() const { return {buffer_, size_}; }
  const char* c_str();
  void clear() { size_ = 0; }

 protected:
  constexpr Writer(char* buffer, usize capacity) : buffer_(buffer), capacity_(capacity) {}
  ~Writer() = default;
  virtual void make_room(usize /*wanted*/) {}

  char* buffer_;
  usize capacity_;  // without the byte that is kept for the terminator
  usize size_ = 0;
};

// Text of at most `kCapacity` bytes, held in the object itself.
template <usize kCapacity>
class FixedText final : public Writer {
 public:
  FixedText() : Writer(storage_, kCapacity) {}

 private:
  char storage_[kCapacity + 1];
};

// Text of any length, held in pages of its own. Safe in a signal handler.
class Text final : public Writer {
 public:
  constexpr Text() : Writer(nullptr, 0) {}
  ~Text();

 private:
  void make_room(usize wanted) override;
};

// Appends the whole of a file, which may be one of /proc. False if it cannot be read.
bool read_file(const char* path, Writer& out);

// Removes and returns what stands before the first of `separators`, and removes that separator too.
std::string_view take_until(std::string_view& text, std::string_view separators);

// Removes the first word of `text`, and returns its value as a number in `base`, or zero.
u64 take_number(std::string_view& text, std::string_view separators, int base);

std::string_view trim(std::string_view text);

}  // namespace omnisan
