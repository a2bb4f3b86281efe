#include "report/options.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "base/allocator.h"
#include "base/spelling.h"

namespace omnisan {
namespace {

using String = Options::String;

enum class Type : u8 { kFlag, kNumber, kText };

template <typename T>
constexpr Type kTypeOf = std::is_same_v<T, bool>  ? Type::kFlag
                         : std::is_same_v<T, u64> ? Type::kNumber
                                                  : Type::kText;

struct Row {
  std::string_view name;
  Type type;
  usize offset;
  u64 largest;
  std::string_view help;

  template <typename T>
  T& in(const Options& values) const {
    return *pointer_to<T>(address_of(&values) + offset);
  }
};

constexpr Row kRows[] = {
#define OPTION(type, name, fallback, largest, help) {#name, kTypeOf<type>, offsetof(Options, name), largest, help},
#include "report/options.def"
#undef OPTION
};

constexpr std::string_view kSeparators = ":, \t\r\n";

const Row& nearest_row(std::string_view name) {
  return *std::ranges::min_element(kRows, {}, [name](const Row& row) { return edit_distance(name, row.name); });
}

std::optional<bool> parse_flag(std::string_view text) {
  if (text == "1" || text == "true" || text == "yes") return true;
  if (text == "0" || text == "false" || text == "no") return false;
  return std::nullopt;
}

std::optional<u64> parse_number(std::string_view text, u64 largest) {
  u64 number = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return std::nullopt;
    number = number * 10 + (digit - '0');
    if (number > largest) return std::nullopt;
  }
  return text.empty() ? std::nullopt : std::optional(number);
}

// Returns false if the value is none of the row's type.
bool assign(Options& values, const Row& row, std::string_view value) {
  if (row.type == Type::kText) {
    row.in<String>(values) = keep_string(value);
    return true;
  }
  if (row.type == Type::kFlag) {
    const std::optional<bool> flag = parse_flag(value);
    if (flag) row.in<bool>(values) = *flag;
    return flag.has_value();
  }
  const std::optional<u64> number = parse_number(value, row.largest);
  if (number) row.in<u64>(values) = *number;
  return number.has_value();
}

// Empty if a quote is not closed.
std::optional<std::string_view> take_value(std::string_view& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return take_until(text, kSeparators);
  const std::string_view quote(text.data(), 1);
  text.remove_prefix(1);
  const bool closed = text.find(quote) != std::string_view::npos;
  const std::string_view value = take_until(text, quote);
  return closed ? std::optional(value) : std::nullopt;
}

}  // namespace

void Options::parse(std::string_view text, Writer& problems) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
    if (text.empty()) return;
    // A flag's name alone turns it on.
    const bool has_value = text.find('=') < text.find_first_of(kSeparators);
    const std::string_view name = take_until(text, has_value ? "=" : kSeparators);
    const std::optional<std::string_view> value = has_value ? take_value(text) : "true";
    const Row& row = nearest_row(name);

    if (row.name != name) {
      problems << "unknown option '" << name << "'; the nearest is '" << row.name << "'\n";
    } else if (!has_value && row.type != Type::kFlag) {
      problems << "option '" << name << "' needs a value: " << name << "=VALUE\n";
    } else if (!value) {
      problems << "the value of option '" << name << "' lacks its closing quote\n";
    } else if (!assign(*this, row, *value)) {
      problems << "bad value '" << *value << "' for option '" << name << "'; it takes ";
      if (row.type == Type::kFlag) {
        problems << "0 or 1\n";
      } else {
        problems << "a whole number from 0 to " << row.largest << '\n';
      }
    }
  }
}

void Options::describe(Writer& out) const {
  out << "Options for OmniSanitizer, set as OMNISAN_OPTIONS=name=value:name=value. Their values now:\n";
  for (const Row& row : kRows) {
    out << "  " << row.name << '=';
    switch (row.type) {
      case Type::kFlag: out << (row.in<bool>(*this) ? '1' : '0'); break;
      case Type::kNumber: out << row.in<u64>(*this); break;
      case Type::kText: out << row.in<String>(*this); break;
    }
    out << "\n      " << row.help << '\n';
  }
}

}  // namespace omnisan
