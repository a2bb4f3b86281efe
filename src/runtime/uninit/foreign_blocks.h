// Blocks that foreign code has allocated can be uninitialised too.
//
// Their library writes them unseen, as it pleases, and no call tells where a short write may have left no evidence.
// So a word of them is uninitialised only within a run of the pattern that is too long for chance.
#pragma once

#include <algorithm>

#include "depot/depots.h"
#include "shadow/memory_state.h"

namespace omnisan {

// Smaller blocks are a library's own nodes and short strings, and many. Larger ones are often never touched.
inline constexpr usize kSmallestPoisonedForeignBlock = 64;
inline constexpr usize kPoisonedPartOfForeignBlock = kMiB;

// Poison that a library overwrites is dear. So once a stack has allocated this much, only some of its blocks get any.
inline constexpr u32 kPoisonedBytesPerForeignStack = kMiB;
inline constexpr u64 kThenOneBlockIn = 64;

// In the tag of the allocation's stack, above a rough count of its bytes.
inline constexpr u32 kForeignAllocation = u32{1} << 31;

OMNISAN_INLINE bool is_foreign_allocation(StackId allocation) {
  return (stack_depot.nodes()[allocation].tag.load(std::memory_order_relaxed) & kForeignAllocation) != 0;
}

// Returns how many of the block's first bytes should start as uninitialised, unless it is zeroed.
OMNISAN_INLINE usize note_foreign_allocation(StackId allocation, Range block) {
  std::atomic<u32>& tag = stack_depot.nodes()[allocation].tag;
  const u32 before = tag.load(std::memory_order_relaxed);
  const usize part =
      block.size() < kSmallestPoisonedForeignBlock ? 0 : std::min(block.size(), kPoisonedPartOfForeignBlock);
  if (before >= kForeignAllocation + kPoisonedBytesPerForeignStack)
    return hash_mix(block.begin) % kThenOneBlockIn == 0 ? part : 0;
  if (const u32 after = (before | kForeignAllocation) + part; after != before)
    tag.store(after, std::memory_order_relaxed);
  return part;
}

// Whether the readable `word` has poison from a foreign allocation, and no run of the pattern vouches for it.
OMNISAN_INLINE bool has_doubtful_poison(uptr word) {
  const auto poison = load_unaligned<u64>(shadow_of(word));
  const Origin origin{*origin_of(static_cast<u32>(poison) != 0 ? word : word + 4) & Origin::kUsedBits};
  if (poison == 0 || origin.kind() != Origin::Kind::kHeap) return false;
  const Range page{round_down(word, kPageSize), round_down(word, kPageSize) + kPageSize};
  const u64* run = pointer_to<u64>(std::clamp(word - 8, page.begin, page.end - 3 * 8));
  if (run[0] == fill_pattern && run[1] == fill_pattern && run[2] == fill_pattern) return false;
  return origin_depot.knows(origin) && is_foreign_allocation(origin.index());
}

}  // namespace omnisan
