// The sizes of small blocks' slots. Each size has a region of its own, so an address leads to its slot by arithmetic.
#pragma once

#include <array>
#include <bit>

#include "abi/address_map.h"

namespace omnisan {

// Steps of 16 bytes from 32 to 128, then four steps for each doubling.
struct SizeClass {
  static constexpr u32 kCount = 63;
  static constexpr usize kRegionSize = kSmallBlocks.size() / 64;
  static constexpr usize kLargest = 2 * kMiB;

  // `size` is from 17 to kLargest.
  static constexpr u32 fitting(usize size) {
    if (size <= 128) return (size - 17) / 16;
    const unsigned log = std::bit_width(size - 1) - 1;
    return 7 + (log - 7) * 4 + ((size - 1) >> (log - 2) & 3);
  }

  static constexpr u32 at(uptr address) { return (address - kSmallBlocks.begin) / kRegionSize; }
  static constexpr uptr region_of(u32 index) { return kSmallBlocks.begin + index * kRegionSize; }

  constexpr usize slot_number(uptr address) const {
    return static_cast<unsigned __int128>(address % kRegionSize) * reciprocal >> 64;
  }

  u32 size;
  u32 batch;  // how many slots move between a thread and the shared lists at once
  u64 reciprocal;
};

inline constexpr u32 kLargestBatch = 32;

inline constexpr std::array<SizeClass, SizeClass::kCount> kSizeClasses = [] {
  std::array<SizeClass, SizeClass::kCount> classes{};
  for (u32 index = 0; index < SizeClass::kCount; ++index) {
    const u32 size = index < 7 ? 32 + 16 * index : (5 + (index - 7) % 4) << (5 + (index - 7) / 4);
    const u32 batch = 32 * kKiB / size;
    classes[index] = {size, batch < 1 ? 1 : batch < kLargestBatch ? batch : kLargestBatch, ~u64{0} / size + 1};
  }
  return classes;
}();
static_assert(kSizeClasses.back().size == SizeClass::kLargest);

}  // namespace omnisan
