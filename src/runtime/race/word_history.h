// Where a race is decided: the history of one 8-byte word, and what an access does to it.
//
// The history is a set of records, each "this owner read or wrote these bytes". One is the hot word; the rest lie in
// the word's lanes and cold cells. A record goes only when a later access supersedes it, that is when the later one
// happens after it and conflicts with everything that it conflicts with. So a race that is forgotten
// shows as one with the later access instead, but for the shortcuts that docs/threads.md lists.
//
// A thread takes its lane of a word only when it comes after every write in the history, and each write empties the
// lanes. So while it has the lane, its reads need no check, and change nothing that another thread looks at.
#pragma once

#include <optional>

#include "race/birth.h"
#include "race/cold_cells.h"
#include "race/lanes.h"
#include "thread/vector_clock.h"

namespace omnisan {

struct WordAccess {
  // The bits that this access clears in a record.
  u64 byte_bits() const { return HotWord::byte_bits(bytes, writes); }
  bool atomic() const { return (owner & HotWord::kAtomicBit) != 0; }
  bool is_in(HotWord record) const { return ((record.bits ^ owner) & HotWord::must_match(bytes, writes)) == 0; }

  uptr word;
  ByteMask bytes;
  bool writes;
  u64 owner;  // with the atomic bit if the access is atomic
  u32 site;
  Lane lane;
  LaneTable::Column lane_column = LaneTable::column(lane);
  u64 lane_bit = HotWord::lane_bit(lane);  // zero if it may take no lane
};

// The site of an atomic that threads have waited for. It is not kept up, which would move one more cache line with each
// operation, so only the trace knows the line of the last one.
inline constexpr u32 kContestedSite = 0;

// An earlier access that does not happen before the present one.
struct Conflict {
  HotWord record;
  u32 site;
  ByteMask bytes;
  bool writes;
};

// The byte states with which a record starts in a word whose hot word is `hot`.
OMNISAN_INLINE u64 untouched_bytes(HotWord hot) { return HotWord::kUntouched ^ hot.unaddressable(); }

// Whether a write supersedes all that the word's lanes hold.
OMNISAN_INLINE bool supersedes_lanes(HotWord hot, const WordAccess& write, const VectorClock& clock) {
  bool all = true;
  for_each_lane_entry(write.word, hot, [&](LaneEntry entry) {
    all &= ((entry.bytes() | entry.earlier_bytes()) & ~write.bytes) == 0 && clock.has_seen({entry.bits}) &&
           (!write.atomic() || HotWord{entry.bits}.atomic());
  });
  return all;
}

// The hot word after a plain access to addressable bytes, where that takes no look at a cold cell: the word has no
// history, or the access can extend or replace the hot word. Otherwise zero. A read leaves the hot word alone if other
// threads read it too, so that it stays in their caches.
OMNISAN_INLINE u64 simple_successor(HotWord hot, const WordAccess& access, const VectorClock& clock) {
  const u64 started = (access.owner | untouched_bytes(hot)) & ~access.byte_bits();
  if ((hot.bits & ~HotWord::kBornBit) >> HotWord::kColdShift == 0) return started;
  const u64 difference = hot.bits ^ access.owner;
  const bool is_own = difference >> HotWord::kSlotShift == 0;
  const bool is_present = difference >> HotWord::kEpochShift == 0;
  if (!access.writes && !is_present) {
    const u64 other_lanes = hot.bits & HotWord::kLaneBits & ~HotWord::lane_bit(access.lane);
    if (!is_own || hot.written() != 0 || other_lanes != 0) return 0;
  }
  if ((hot.bits & (HotWord::kLockedBit | HotWord::kAtomicBit)) != 0) return 0;
  if (hot.cold() > (access.writes ? Cold::kAllOrdered : Cold::kWritesOrdered)) return 0;
  if (access.writes) {
    if ((!is_own && !clock.has_seen(hot)) || !supersedes_lanes(hot, access, clock)) return 0;
    hot.bits &= ~HotWord::kLaneBits;
  }
  if (is_present) return hot.bits & ~access.byte_bits();
  const HotWord earlier = access.writes && access.bytes != 0xff ? as_written_so_far(hot, access.word) : hot;
  const bool supersedes = (started & ~earlier.bits & HotWord::kUntouched) == 0;
  return supersedes ? started | (hot.bits & (HotWord::kColdBits | HotWord::kLaneBits)) : 0;
}

// Whether the hot word alone shows that the clock has seen every write in the history.
OMNISAN_INLINE bool plainly_follows_writes(HotWord hot, const VectorClock& clock) {
  return (hot.cold() <= Cold::kWritesOrdered && clock.has_seen(hot)) ||
         (hot.cold() == Cold::kStale && hot.written() == 0 && hot.touched() != 0);
}

OMNISAN_INLINE LaneEntry first_entry(const WordAccess& read) { return {read.owner | read.byte_bits(), read.site, 0}; }

// How far an access has come.
enum class Progress : u8 {
  kRecorded,
  kNeedsCells,
  kWantsHotWord,  // a read that is repeated often within an epoch, and would pass inline from then on
};

// Counts a read that its lane has already. Taking the hot word is dear, and more so from another reader.
OMNISAN_INLINE Progress count_repeat(LaneEntry& place, LaneEntry entry, const WordAccess& read, HotWord hot) {
  if (read.atomic() || (entry.bits & LaneEntry::kSettledBit) != 0) return Progress::kRecorded;
  const u64 enough =
      (hot.bits & HotWord::kLaneBits) == read.lane_bit ? 7 * LaneEntry::kOneRepeat : LaneEntry::kRepeatBits;
  if ((entry.bits & enough) == enough) return Progress::kWantsHotWord;
  entry.bits += LaneEntry::kOneRepeat;
  store_entry(place, entry);
  return Progress::kRecorded;
}

// Records a read in the lane that `hot` gives it, if the entry there is the thread's own and has room. `announce` is
// called before anything new is recorded.
template <typename Announce>
OMNISAN_INLINE Progress renew_entry(HotWord hot, const WordAccess& read, Announce announce) {
  LaneEntry& place = lanes.existing(read.word, read.lane_column);
  LaneEntry entry = load_entry(place);
  const u64 difference = entry.owner() ^ read.owner;
  if (difference == 0) {
    if ((read.bytes & ~entry.bytes()) == 0) return count_repeat(place, entry, read, hot);
    entry.bits = (entry.bits | read.byte_bits()) & ~u64{read.bytes};
  } else {
    const ByteMask left = entry.bytes() & ~read.bytes;
    const ByteMask left_earlier = entry.earlier_bytes() & ~read.bytes;
    if ((difference & ~HotWord::kEpochBits) != 0 || (left != 0 && left_earlier != 0)) return Progress::kNeedsCells;
    const u64 acquired = read.atomic() ? entry.bits & LaneEntry::kAcquiredBit : 0;
    entry = {first_entry(read).bits | acquired | left | left_earlier, read.site,
             left != 0            ? entry.epoch()
             : read.bytes != 0xff ? entry.earlier_epoch
                                  : 0};
  }
  announce();
  store_entry(place, entry);
  return Progress::kRecorded;
}

// A record has one site: that of its first write or, without one, of its first read.
OMNISAN_INLINE bool takes_site(HotWord hot, const WordAccess& access) {
  return hot.owner() != (access.owner & HotWord::kOwnerBits) || (access.writes ? hot.written() : hot.touched()) == 0;
}

// Whether the access is in the word's cold cells already. It takes no lock and writes nothing, so data that many
// threads read stays in all their caches.
OMNISAN_INLINE bool is_in_cold_cells(HotWord hot, const WordAccess& access) {
  if (!hot.has_history() || hot.cold() == Cold::kStale) return false;
  const ColdCell* cell = &cold_cells.existing(access.word);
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
  ColdCell& cell = cold_cells.existing(access.word);
  const HotWord records[] = {{__atomic_load_n(&cell.records[0], __ATOMIC_RELAXED)},
                             {__atomic_load_n(&cell.records[1], __ATOMIC_RELAXED)}};
  const auto may_race = [&](HotWord record) {
    return (record.written() & access.bytes) != 0 && !clock.has_seen(record);
  };
  if (cell.more != 0 || may_race(hot) || may_race(records[0]) || may_race(records[1])) return false;

  const u64 renewed = (access.owner | untouched_bytes(hot)) & ~access.byte_bits();
  const int index = ((records[0].bits ^ renewed) & ~HotWord::kEpochBits) == 0 ? 0 : 1;
  u64 expected = records[index].bits;
  if (((expected ^ renewed) & ~HotWord::kEpochBits) != 0 ||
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
    cell_ = &cold_cells.at(word_);
    if (!has_cell()) empty_cell(*cell_);
    return *cell_;
  }
  bool has_cell() const { return hot_.has_history() && hot_.cold() != Cold::kStale; }

  // Takes effect when the word is unlocked.
  void set_hot(HotWord hot) { hot_ = hot; }

  bool has_seen_all_writes(const VectorClock& clock);

  // Records a read that comes after all writes in its lane. False if another thread may still be using that.
  bool try_take_lane(const WordAccess& read, const VectorClock& clock, u64 entry_flags = 0);

  // Makes a read that is about to take the hot word the last in this epoch to ask for it.
  void settle_lane(const WordAccess& read);

  // Moves the reads in the lanes to the cells, except what `access` supersedes.
  OMNISAN_INLINE void empty_lanes(const WordAccess& access, const VectorClock& clock) {
    if (access.writes && supersedes_lanes(hot_, access, clock)) hot_.bits &= ~HotWord::kLaneBits;
    while (hot_.lanes() != 0) empty_lane(std::countr_zero(hot_.lanes()), access, clock);
  }

  // Checks the access against the history, and makes it the hot word.
  std::optional<Conflict> record(const WordAccess& access, const VectorClock& clock);

  // Only checks.
  std::optional<Conflict> check(const WordAccess& access, const VectorClock& clock);

  OMNISAN_INLINE void unlock() {
    OMNISAN_CHECK(!hot_.locked());
    // The end of a block or a scope does not wait for the lock, and has the last word.
    if (load_hot(word_).bits == locked_) store_hot(word_, hot_.bits);
  }

 private:
  static std::optional<LockedWord> wait_and_lock(uptr word);
  void empty_lane(Lane lane, const WordAccess& access, const VectorClock& clock);
  void keep_read(HotWord read, u32 site);

  uptr word_;
  u64 locked_;
  HotWord hot_;
  ColdCell* cell_ = nullptr;
};

// The steps that settle most accesses, none of which writes to a cold cell. The access's bytes are addressable, and it
// is not in `hot`. `announce` is called before anything new is recorded, so that whoever finds the record finds the
// event in the trace.
template <typename Announce>
OMNISAN_INLINE Progress record_quickly(HotWord hot, const WordAccess& access, const VectorClock& clock,
                                       Announce announce) {
  if (!access.writes && (hot.bits & access.lane_bit) != 0) {
    const Progress progress = renew_entry(hot, access, announce);
    if (progress != Progress::kNeedsCells) return progress;
  }
  if (const u64 successor = access.atomic() ? 0 : simple_successor(hot, access, clock)) {
    announce();
    const bool new_site = takes_site(hot, access);
    if (!replace_hot(access.word, hot, successor)) return Progress::kNeedsCells;
    if (new_site) *site_of(access.word) = access.site;
    return Progress::kRecorded;
  }
  if (access.writes) return Progress::kNeedsCells;
  const bool lacks_lane = (~hot.bits & access.lane_bit) != 0 && !access.atomic();
  if (lacks_lane && !hot.locked() && plainly_follows_writes(hot, clock)) {
    announce();
    LaneEntry& place = lanes.at(access.word, access.lane);
    if (!replace_hot(access.word, hot, hot.bits | HotWord::kLockedBit)) return Progress::kNeedsCells;
    LockedWord word(access.word, hot);
    store_entry(place, first_entry(access));
    word.set_hot({hot.bits | HotWord::lane_bit(access.lane)});
    word.unlock();
    return Progress::kRecorded;
  }
  // A reader whose record another has pushed into the cells is better off with a lane.
  const bool may_get_lane = lacks_lane && hot.cold() != Cold::kUnordered;
  return !may_get_lane && is_in_cold_cells(hot, access) ? Progress::kRecorded : Progress::kNeedsCells;
}

}  // namespace omnisan
