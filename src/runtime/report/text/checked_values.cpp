#include "report/text/checked_values.h"

#include <algorithm>
#include <bit>

namespace omnisan {
namespace {

Writer& write_wide(Writer& out, unsigned __int128 number) {
  if (number >= 10) write_wide(out, number / 10);
  return out << static_cast<char>('0' + number % 10);
}

// Six significant digits, in scientific notation.
Writer& write_float(Writer& out, long double number) {
  if (__builtin_isnan(number)) return out << "nan";
  if (number < 0) return write_float(out << '-', -number);
  if (__builtin_isinf(number)) return out << "inf";
  if (number == 0) return out << '0';
  int exponent = 0;
  for (; number < 1; --exponent) number *= 10;
  for (; number >= 9.999995L; ++exponent) number /= 10;
  auto digits = static_cast<u64>(number * 10'000'000 + 50) / 100;
  out << digits / 100'000;
  unsigned places = 5;
  for (digits %= 100'000; places != 0 && digits % 10 == 0; --places) digits /= 10;
  if (places != 0) (out << '.').put_digits(digits, 10, places);
  return exponent != 0 ? out << 'e' << exponent : out;
}

}  // namespace

Writer& operator<<(Writer& out, const TypeDescriptor& type) { return out << type.name(); }

Writer& operator<<(Writer& out, const CheckedValue& value) {
  if (value.type.kind == TypeDescriptor::Kind::kInteger && value.type.bits() <= 128) {
    const auto number = static_cast<unsigned __int128>(value.as_integer());
    return value.is_negative() ? write_wide(out << '-', -number) : write_wide(out, number);
  }
  if (value.type.kind == TypeDescriptor::Kind::kFloat) {
    if (value.type.bits() == 32) return write_float(out, std::bit_cast<float>(static_cast<u32>(value.handle)));
    if (value.type.bits() == 64) return write_float(out, std::bit_cast<double>(value.handle));
    if (std::string_view(value.type.name()).find("long double") != std::string_view::npos) {
      return write_float(out, *pointer_to<long double>(value.handle));
    }
  }
  return out << "a value";
}

}  // namespace omnisan
