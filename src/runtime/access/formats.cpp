#include "access/formats.h"

#include <cstdarg>

#include "access/contracts.h"

namespace omnisan {
namespace {

// A conversion's length modifier.
struct Length {
  usize integer_size() const { return is_long_double || longs != 0 ? 8 : 4 >> std::min(shorts, 2U); }
  // A long double has ten bytes, and then padding.
  usize float_size() const { return is_long_double || longs > 1 ? 10 : longs == 1 ? 8 : 4; }

  unsigned shorts = 0;
  unsigned longs = 0;
  bool is_long_double = false;
};

class FormatReader {
 public:
  explicit FormatReader(const FormatCall& call) : at_(call.format), width_(call.width) {}

  u32 peek() const { return width_ == 1 ? *pointer_to(at_) : *pointer_to<u32>(at_); }

  // Zero if the next character is none of these.
  char take(std::string_view letters) {
    const u32 letter = peek();
    if (letter > 127 || std::ranges::count(letters, static_cast<char>(letter)) == 0) return 0;
    at_ += width_;
    return static_cast<char>(letter);
  }

  bool skip_past(char wanted) {
    for (; peek() != 0; at_ += width_) {
      if (take({&wanted, 1}) != 0) return true;
    }
    return false;
  }

  usize number() {
    usize value = 0;
    while (const char digit = take("0123456789")) value = value * 10 + (digit - '0');
    return value;
  }

  // The N of "N$", or zero.
  usize position() {
    const uptr start = at_;
    const usize value = number();
    if (take("$") != 0) return value;
    at_ = start;
    return 0;
  }

  Length length() {
    Length length;
    while (const char letter = take("hlLqjzZt")) {
      length.is_long_double |= letter == 'L' || letter == 'q';
      ++(letter == 'h' ? length.shorts : length.longs);
    }
    return length;
  }

 private:
  uptr at_;
  u32 width_;
};

class Arguments {
 public:
  explicit Arguments(const FormatCall& call) : start_(call.arguments), count_(call.count) {}

  bool in_list() const { return count_ == kInVaList; }

  // The integer or pointer at a position that counts from 1, or with zero the next. In a va_list, all before a position
  // are taken to be pointers.
  uptr word(usize position) {
    if (!in_list()) {
      const usize index = position != 0 ? position - 1 : next_++;
      return index < count_ ? pointer_to<uptr>(start_)[index] : 0;
    }
    if (position == 0) return va_arg(list(), uptr);
    va_list copy;
    va_copy(copy, list());
    uptr value = 0;
    while (position-- != 0) value = va_arg(copy, uptr);
    va_end(copy);
    return value;
  }

  template <typename Float>
  void skip() {
    in_list() ? void(va_arg(list(), Float)) : void(++next_);
  }

 private:
  va_list& list() const { return *pointer_to<va_list>(start_); }

  uptr start_;
  usize count_;
  usize next_ = 0;
};

}  // namespace

void visit_printed(FormatCall call, FormatVisitor visit) {
  FormatReader format(call);
  Arguments arguments(call);
  while (format.skip_past('%')) {
    const usize position = format.position();
    // The place of a numbered argument in a va_list depends on the types of all the others.
    if (position != 0 && arguments.in_list()) return;
    while (format.take("-+ #0'I") != 0) {
    }
    format.take("*") != 0 ? arguments.word(format.position()) : format.number();
    i64 precision = -1;
    if (format.take(".") != 0) {
      precision = format.take("*") != 0 ? static_cast<i32>(arguments.word(format.position()))
                                        : static_cast<i64>(format.number());
    }
    const Length length = format.length();
    if (format.take("diouxXbBcCp") != 0) {
      arguments.word(position);
    } else if (format.take("eEfFgGaA") != 0) {
      length.float_size() > 8 ? arguments.skip<long double>() : arguments.skip<double>();
    } else if (const char letter = format.take("sS")) {
      const u32 width = letter == 'S' || length.longs != 0 ? 4 : 1;
      const uptr text = arguments.word(position);
      // A precision counts the characters that are put out, which may be fewer or more than those that are read.
      if (text == 0 || (precision >= 0 && width != call.width)) continue;
      visit(FormatAccess::kReadsString, string_range(text, precision < 0 ? kNoLimit : precision, width));
    } else if (format.take("n") != 0) {
      const uptr count = arguments.word(position);
      visit(FormatAccess::kWrites, {count, count + length.integer_size()});
    } else if (format.take("%m") == 0) {
      return;
    }
  }
}

void visit_scanned(FormatCall call, i64 assigned, FormatVisitor visit) {
  FormatReader format(call);
  Arguments arguments(call);
  while (format.skip_past('%')) {
    if (format.take("%") != 0) continue;
    const usize position = format.position();
    bool is_suppressed = false;
    while (const char flag = format.take("*'I")) is_suppressed |= flag == '*';
    const usize field = format.number();
    const bool allocates = format.take("m") != 0;
    const Length length = format.length();
    const char letter = format.take("diouxXbneEfFgGaApcCsS[");
    // Before C99, "%as" meant "%ms".
    if (letter == 0 || (letter == 'a' && format.take("sS[") != 0)) return;
    if (letter == '[') {
      format.take("^");
      format.take("]");
      format.skip_past(']');
    }
    if (is_suppressed) continue;
    // The result does not count "%n", so only a later assignment proves that it was reached.
    if (letter != 'n' && assigned-- <= 0) return;
    const uptr target = arguments.word(position);
    if (target == 0) return;

    const auto is_one_of = [letter](std::string_view letters) { return std::ranges::count(letters, letter) != 0; };
    const u32 width = length.longs != 0 || is_one_of("CS") ? 4 : 1;
    usize size = length.integer_size();
    if (allocates || letter == 'p') {
      size = sizeof(void*);
    } else if (is_one_of("sS[")) {
      size = string_range(target, kNoLimit, width).size();
    } else if (is_one_of("cC")) {
      size = std::max<usize>(field, 1) * width;
    } else if (is_one_of("eEfFgGaA")) {
      size = length.float_size();
    }
    // The input may end within the field of a "%c".
    const bool is_certain = assigned > 0 || !(letter == 'n' || (is_one_of("cC") && field > 1));
    visit(is_certain ? FormatAccess::kWrites : FormatAccess::kMayWrite, {target, target + size});
  }
}

}  // namespace omnisan
