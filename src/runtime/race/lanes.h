// Where threads note their reads of a word without touching what other threads look at.
#pragma once

#include "shadow/side_table.h"

namespace omnisan {

// One thread's reads of a word since its last write. It counts only while the hot word has its lane's bit.
//
//   slot:14 | epoch:25 | repeats:5 | atomic:1 | 0:1 | settled:1 | acquired:1 | bytes:8 | earlier bytes:8
struct alignas(16) LaneEntry {
  static constexpr u64 kAcquiredBit = u64{1} << 16;  // an atomic load has joined the word's clock
  static constexpr u64 kSettledBit = u64{1} << 17;   // the read has had the hot word in this epoch
  static constexpr u64 kOneRepeat = u64{1} << 20;
  static constexpr u64 kRepeatBits = 31 * kOneRepeat;

  u64 owner() const { return bits & (HotWord::kOwnerBits | HotWord::kAtomicBit); }
  Slot slot() const { return HotWord{bits}.slot(); }
  Epoch epoch() const { return HotWord{bits}.epoch(); }
  ByteMask bytes() const { return bits >> 8; }
  // Those that were last read in `earlier_epoch`.
  ByteMask earlier_bytes() const { return bits; }

  // The two generations, as records of a word's history.
  HotWord newer() const { return {owner() | (HotWord::kUntouched ^ HotWord::byte_bits(bytes(), false))}; }
  HotWord earlier() const {
    return {HotWord::owner_bits(slot(), earlier_epoch) | (bits & HotWord::kAtomicBit) |
            (HotWord::kUntouched ^ HotWord::byte_bits(earlier_bytes(), false))};
  }

  u64 bits;
  u32 site;
  Epoch earlier_epoch;
};

using LaneTable = SideTable<LaneEntry, SideTableName::kLanes>;
OMNISAN_GLOBAL inline LaneTable lanes;

// An entry's thread changes it without a lock, so it is moved in one piece.
using WholeLaneEntry = u64 __attribute__((vector_size(16), may_alias));

OMNISAN_INLINE LaneEntry load_entry(const LaneEntry& place) {
  const WholeLaneEntry whole = *reinterpret_cast<const volatile WholeLaneEntry*>(&place);
  return std::bit_cast<LaneEntry>(whole);
}

OMNISAN_INLINE void store_entry(LaneEntry& place, LaneEntry entry) {
  *reinterpret_cast<volatile WholeLaneEntry*>(&place) = std::bit_cast<WholeLaneEntry>(entry);
}

// The word, its hot word and its entry are mostly all out of the cache, and would be waited for one after the other.
OMNISAN_INLINE void prefetch_for_read(uptr address, LaneTable::Column lane) {
  __builtin_prefetch(pointer_to(address));
  __builtin_prefetch(&lanes.existing(address, lane));
}

// Visits the entries that `hot`, the hot word of `word`, counts.
template <typename Visit>
OMNISAN_INLINE void for_each_lane_entry(uptr word, HotWord hot, Visit visit) {
  for (unsigned used = hot.lanes(); used != 0; used &= used - 1) {
    visit(load_entry(lanes.existing(word, LaneTable::column(std::countr_zero(used)))));
  }
}

}  // namespace omnisan
