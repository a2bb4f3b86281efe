#include "base/text.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/mapping.h"
#include "base/system_call.h"

namespace omnisan {

Writer& Writer::operator<<(std::string_view text) {
  if (text.size() > capacity_ - size_) make_room(size_ + text.size());
  const usize fitting = std::min(text.size(), capacity_ - size_);
  if (fitting != 0) std::memcpy(buffer_ + size_, text.data(), fitting);
  size_ += fitting;
  return *this;
}

Writer& Writer::operator<<(Hex number) { return (*this << "0x").put_digits(number.value, 16, number.digits); }

Writer& Writer::put_digits(u64 number, unsigned base, unsigned least_digits) {
  char digits[64];
  usize count = 0;
  do {
    digits[sizeof digits - ++count] = "0123456789abcdef"[number % base];
    number /= base;
  } while (count < sizeof digits && (number != 0 || count < least_digits));
  return *this << std::string_view(digits + sizeof digits - count, count);
}

const char* Writer::c_str() {
  if (buffer_ == nullptr) return "";
  buffer_[size_] = '\0';
  return buffer_;
}

Text::~Text() {
  if (buffer_ != nullptr) unmap_pages(buffer_, capacity_ + 1);
}

void Text::make_room(usize wanted) {
  const usize bytes = round_up(2 * wanted + 1, kPageSize);
  auto* larger = static_cast<char*>(try_map_pages(bytes));
  if (larger == nullptr) return;
  if (buffer_ != nullptr) {
    std::memcpy(larger, buffer_, size_);
    unmap_pages(buffer_, capacity_ + 1);
  }
  buffer_ = larger;
  capacity_ = bytes - 1;
}

bool read_file(const char* path, Writer& out) {
  const long descriptor = kernel::openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (failed(descriptor)) return false;
  char part[1024];
  long size = 0;
  while ((size = kernel::read(descriptor, part, sizeof part)) > 0 || size == -EINTR) {
    if (size > 0) out << std::string_view(part, size);
  }
  kernel::close(descriptor);
  return size == 0;
}

std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view taken(text.begin(), std::ranges::find_first_of(text, separators));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

u64 take_number(std::string_view& text, std::string_view separators, int base) {
  std::string_view digits = take_until(text, separators);
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  u64 value = 0;
  std::from_chars(digits.begin(), digits.end(), value, base);
  return value;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(kSpace) + 1));
  return text;
}

}  // namespace omnisan
