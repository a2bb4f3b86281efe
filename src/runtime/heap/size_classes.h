// The sizes of small blocks' chunks. Chunks of one size lie in aligned spans, so an address leads to its chunk by
// arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "abi/platform/address_map.h"

namespace omnisan {

// Steps of 16 bytes from 32 to 128, then four steps for each doubling.
struct SizeClass {
  static constexpr u32 kCount = 63;
  static constexpr usize kLargest = 2 * kMiB;
  // Chunks up to this size lie in short spans, which pass from one size to another. Each larger size has one long span.
  static constexpr usize kLargestInShortSpan = 32 * kKiB;
  static constexpr usize kShortSpan = 512 * kKiB;
  static constexpr usize kLongSpan = kSmallBlocks.size() / 64;

  // `size` is from 17 to kLargest.
  static constexpr u32 fitting(usize size) {
    if (size <= 128) return (size - 17) / 16;
    const unsigned log = std::bit_width(size - 1) - 1;
    return 7 + (log - 7) * 4 + ((size - 1) >> (log - 2) & 3);
  }

  constexpr usize span_size() const { return span_mask + 1; }

  constexpr usize chunk_number(uptr address) const {
    return static_cast<unsigned __int128>(address & span_mask) * reciprocal >> 64;
  }

  u32 size;
  u32 batch;  // how many chunks move between a thread and the shared lists at once
  u64 reciprocal;
  uptr span_mask;
  usize chunks_per_span;
};

inline constexpr u32 kLargestBatch = 32;

inline constexpr std::array<SizeClass, SizeClass::kCount> kSizeClasses = [] {
  std::array<SizeClass, SizeClass::kCount> classes{};
  for (u32 index = 0; index < SizeClass::kCount; ++index) {
    const u32 size = index < 7 ? 32 + 16 * index : (5 + (index - 7) % 4) << (5 + (index - 7) / 4);
    const usize span = size <= SizeClass::kLargestInShortSpan ? SizeClass::kShortSpan : SizeClass::kLongSpan;
    classes[index] = {size, std::clamp<u32>(32 * kKiB / size, 1, kLargestBatch), ~u64{0} / size + 1, span - 1,
                      span / size};
  }
  return classes;
}();
static_assert(kSizeClasses.back().size == SizeClass::kLargest);

}  // namespace omnisan
