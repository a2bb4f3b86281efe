// The integer names and the alignment arithmetic that the plugin and the runtime share.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/platform/page_size.h"

namespace omnisan {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using uptr = std::uintptr_t;
using usize = std::size_t;

inline constexpr usize kKiB = usize{1} << 10;
inline constexpr usize kMiB = usize{1} << 20;
inline constexpr usize kGiB = usize{1} << 30;
inline constexpr usize kTiB = usize{1} << 40;

// `alignment` is a power of two.
constexpr uptr round_down(uptr value, uptr alignment) { return value & ~(alignment - 1); }
constexpr uptr round_up(uptr value, uptr alignment) { return round_down(value + alignment - 1, alignment); }

// The addresses from `begin` up to, but without, `end`.
struct Range {
  uptr begin = 0;
  uptr end = 0;

  constexpr usize size() const { return end - begin; }
  constexpr bool empty() const { return begin >= end; }
  constexpr bool contains(uptr address) const { return address - begin < end - begin; }
  constexpr bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
};

}  // namespace omnisan
