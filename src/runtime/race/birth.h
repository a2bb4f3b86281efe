// New memory can start as written by its maker, which spares its first accesses the slow path.
//
// A race with one of those accesses is still found. But its report can name only the allocation or the variable, and
// not the line of the write. So each place in the code gets an exact history for the first memory that it makes,
// and only places that make a lot go without.
#pragma once

#include "abi/thread_block.h"
#include "depot/depots.h"
#include "options/options.h"
#include "shadow/memory_state.h"

namespace omnisan {

inline constexpr u32 kExactBytesPerPlace = 256 * kKiB;

// The history with which `size` new bytes start. `made` counts for their place, roughly, until it has made enough.
template <typename Counter>
OMNISAN_INLINE u64 history_at_birth(Counter& made, usize size) {
  const u64 owner = __omnisan_thread.current_word;
  if (owner == 0) return HotWord::kFresh;
  const u64 so_far = __atomic_load_n(&made, __ATOMIC_RELAXED);
  if (so_far >= kExactBytesPerPlace) [[likely]]
    return owner | HotWord::kBornBit;
  if (options.exact_first_writes) return HotWord::kFresh;
  __atomic_store_n(&made, std::min<u64>(so_far + std::max<usize>(size, 64), kExactBytesPerPlace), __ATOMIC_RELAXED);
  return HotWord::kFresh;
}

// The same for a part of a heap block from `stack`.
OMNISAN_INLINE u64 history_at_birth_in_block(StackId stack, usize size) {
  return history_at_birth(reinterpret_cast<u32&>(stack_depot.nodes()[stack].tag), size);
}

// A new block that is not born starts with a record of no bytes, which stands for its allocation.
OMNISAN_INLINE u64 history_of_new_block(StackId stack, usize size) {
  const u64 born = history_at_birth_in_block(stack, size);
  const u64 owner = __omnisan_thread.current_word;
  return born != HotWord::kFresh || owner == 0 ? born : owner | HotWord::kUntouched;
}

// Whether the hot word tells who allocated its block and when. Every access must come after that.
OMNISAN_INLINE bool tells_allocation(HotWord hot, uptr word) {
  if (!hot.has_history() || !Range{kSmallBlocks.begin, kLargeBlocks.end}.contains(word)) return false;
  return hot.born() || (hot.touched() == 0 && hot.cold() == Cold::kStale && !hot.atomic());
}

// A born record without the bytes that are still wholly uninitialised, which its owner cannot have written.
OMNISAN_INLINE HotWord as_written_so_far(HotWord record, uptr word) {
  if (!record.born()) return record;
  const ByteMask unset = ~nonzero_bytes(~load_unaligned<u64>(shadow_of(word)));
  return {record.bits | HotWord::byte_bits(unset & record.touched(), true)};
}

}  // namespace omnisan
