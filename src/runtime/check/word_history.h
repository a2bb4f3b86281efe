// Where a race is decided: the history of one 8-byte word, and what an access does to it.
//
// The history is a set of records, each "this owner read or wrote these bytes". The newest is the hot word; the
// rest lie in the word's cold cells. A record goes only when a later access supersedes it, that is when the later
// one happens after it and conflicts with everything that it conflicts with. So no race is forgotten.
#pragma once

#include <optional>

#include "check/birth.h"
#include "shadow/cold_cells.h"
#include "thread/vector_clock.h"

namespace omnisan {

struct WordAccess {
  // The bits that this access clears in a record.
  u64 byte_bits() const { return HotWord::byte_bits(bytes, writes); }
  bool is_in(HotWord record) const { return ((record.bits ^ owner) & HotWord::must_match(bytes, writes)) == 0; }

  uptr word;
  ByteMask bytes;
  bool writes;
  u64 owner;  // with the atomic bit if the access is atomic
  u32 site;
};

// An earlier access that does not happen before the present one.
struct Conflict {
  HotWord record;
  u32 site;
  ByteMask bytes;
  bool writes;
};

// The byte states with which a record starts in a word whose hot word is `hot`.
OMNISAN_INLINE u64 untouched_bytes(HotWord hot) { return HotWord::kUntouched ^ hot.unaddressable(); }

// The hot word after a plain access to addressable bytes, where that takes no look at a clock or a cold cell: the
// word has no history, or its newest record is this thread's own and can be extended or replaced. Otherwise zero.
OMNISAN_INLINE u64 simple_successor(HotWord hot, const WordAccess& access) {
  const u64 started = (access.owner | untouched_bytes(hot)) & ~access.byte_bits();
  if ((hot.bits & ~HotWord::kBornBit) >> HotWord::kColdShift == 0) return started;
  const u64 difference = hot.bits ^ access.owner;
  if (difference >> HotWord::kSlotShift != 0 || (hot.bits & (HotWord::kLockedBit | HotWord::kAtomicBit)) != 0) return 0;
  if (hot.cold() > (access.writes ? Cold::kAllOrdered : Cold::kWritesOrdered)) return 0;
  if (difference >> HotWord::kEpochShift == 0) return hot.bits & ~access.byte_bits();
  const bool supersedes = (started & ~as_written_so_far(hot, access.word).bits & HotWord::kUntouched) == 0;
  return supersedes ? started | (hot.bits & HotWord::kColdBits) : 0;
}

// A record has one site: that of its first write or, without one, of its first read.
OMNISAN_INLINE bool takes_site(HotWord hot, const WordAccess& access) {
  return hot.owner() != (access.owner & HotWord::kOwnerBits) || (access.writes && hot.written() == 0);
}

// Whether the access is in the word's cold cells already. It takes no lock and writes nothing, so data that many
// threads read stays in all their caches.
OMNISAN_INLINE bool is_in_cold_cells(HotWord hot, const WordAccess& access) {
  if (!hot.has_history() || hot.cold() == Cold::kStale) return false;
  const ColdCell* cell = &cold_cell_of(access.word);
  // Cells that are being reused could form a ring.
  for (u32 steps = 0; steps < HotWord::kSlotCount; ++steps) {
    for (const u64& record : cell->records) {
      if (access.is_in({__atomic_load_n(&record, __ATOMIC_RELAXED)})) return true;
    }
    const u32 more = __atomic_load_n(&cell->more, __ATOMIC_RELAXED);
    if (more == 0) break;
    cell = &extra_cells[more];
  }
  return false;
}

// Records a read by moving this thread's earlier read of the same bytes, in the first cold cell, on to the present
// epoch. That takes no lock and leaves the hot word to its owner. False if the word needs more than that.
OMNISAN_INLINE bool try_renew_read(HotWord hot, const WordAccess& access, const VectorClock& clock) {
  // The owner of the hot word must already know that the cells hold reads that it has not seen.
  if (!hot.has_history() || hot.locked() || hot.cold() < Cold::kWritesOrdered) return false;
  ColdCell& cell = cold_cell_of(access.word);
  const HotWord records[] = {{__atomic_load_n(&cell.records[0], __ATOMIC_RELAXED)},
                             {__atomic_load_n(&cell.records[1], __ATOMIC_RELAXED)}};
  const auto may_race = [&](HotWord record) {
    return (record.written() & access.bytes) != 0 && !clock.has_seen(record);
  };
  if (cell.more != 0 || may_race(hot) || may_race(records[0]) || may_race(records[1])) return false;

  constexpr u64 kEpochBits = u64{HotWord::kLastEpoch} << HotWord::kEpochShift;
  const u64 renewed = (access.owner | untouched_bytes(hot)) & ~access.byte_bits();
  const int index = ((records[0].bits ^ renewed) & ~kEpochBits) == 0 ? 0 : 1;
  u64 expected = records[index].bits;
  if (((expected ^ renewed) & ~kEpochBits) != 0 ||
      !__atomic_compare_exchange_n(&cell.records[index], &expected, renewed, false, __ATOMIC_SEQ_CST,
                                   __ATOMIC_RELAXED)) {
    return false;
  }
  cell.sites[index] = access.site;
  // Whoever has taken the lock meanwhile may have missed the new record.
  return load_hot(access.word).bits == hot.bits;
}

// A word's lock, which is a bit of its hot word, and the right to change its history.
class LockedWord {
 public:
  // Waits for the lock. Empty if the word is wholly unaddressable.
  static OMNISAN_INLINE std::optional<LockedWord> lock(uptr word) {
    HotWord hot = load_hot(word);
    if ((hot.bits & HotWord::kLockedBit) == 0 && replace_hot(word, hot, hot.bits | HotWord::kLockedBit)) [[likely]] {
      return LockedWord(word, hot);
    }
    return wait_and_lock(word);
  }

  // Takes up again a lock that `hot()` was read from.
  LockedWord(uptr word, HotWord hot) : word_(word), locked_(hot.bits | HotWord::kLockedBit), hot_(hot) {}

  HotWord hot() const { return hot_; }

  // The word's cold cell, emptied if it was stale. The word must get a record before it is unlocked.
  OMNISAN_INLINE ColdCell& cell() {
    if (cell_ != nullptr) return *cell_;
    cell_ = &cold_cell_of(word_);
    if (!has_cell()) empty_cell(*cell_);
    return *cell_;
  }
  bool has_cell() const { return hot_.has_history() && hot_.cold() != Cold::kStale; }

  // Checks the access against the history, and makes it the newest record.
  std::optional<Conflict> record(const WordAccess& access, const VectorClock& clock);

  // Only checks.
  std::optional<Conflict> check(const WordAccess& access, const VectorClock& clock);

  OMNISAN_INLINE void unlock() {
    // The end of a block or a scope does not wait for the lock, and has the last word.
    if (load_hot(word_).bits == locked_) store_hot(word_, hot_.bits);
  }

 private:
  static std::optional<LockedWord> wait_and_lock(uptr word);

  uptr word_;
  u64 locked_;
  HotWord hot_;
  ColdCell* cell_ = nullptr;
};

}  // namespace omnisan
