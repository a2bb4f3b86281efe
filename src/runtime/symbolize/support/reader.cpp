#include "symbolize/support/reader.h"

#include <algorithm>
#include <cstring>

namespace omnisan {

bool Reader::fetch(usize count) {
  if (source_ != nullptr && count <= remaining()) {
    ready_ = count == 0 ? at_ : std::min(source_->fetch(at_, count), end_);
    if (ready_ - at_ >= static_cast<i64>(count)) return true;
  }
  fail();
  return false;
}

u64 Reader::number(usize width) {
  if (width == 4) return read<u32>();
  if (width == 8) return read<u64>();
  if (width > 8) fail();
  u64 value = 0;
  unsigned shift = 0;
  for (const u8 byte : bytes(width)) {
    value |= u64{byte} << shift;
    shift += 8;
  }
  return value;
}

u64 Reader::finish_leb128(u8 first, bool is_signed) {
  u64 value = first & 0x7f;
  u64 shift = 7;
  u8 byte = first;
  for (; byte >= 0x80; shift += 7) {
    byte = read<u8>();
    if (shift < 64) value |= u64{byte & 0x7fU} << shift;
  }
  if (is_signed && shift < 64 && (byte & 0x40) != 0) value |= ~u64{0} << shift;
  return failed_ ? 0 : value;
}

std::string_view Reader::string() {
  const u8* begin = at_;
  while (has(1)) {
    if (const auto* zero = static_cast<const u8*>(std::memchr(at_, 0, ready_ - at_))) {
      at_ = zero + 1;
      return {reinterpret_cast<const char*>(begin), static_cast<usize>(zero - begin)};
    }
    at_ = ready_;
  }
  return {};
}

bool same_bytes(Bytes a, Bytes b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

}  // namespace omnisan
