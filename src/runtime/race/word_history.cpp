#include "race/word_history.h"

#include "platform/x86_64/processor.h"

namespace omnisan {
namespace {

constexpr u64 kIdentityBits = HotWord::kOwnerBits | HotWord::kAtomicBit;

// The bytes on which the two would race if they were unordered.
OMNISAN_INLINE ByteMask contested_bytes(HotWord record, const WordAccess& access) {
  if ((record.bits & access.owner & HotWord::kAtomicBit) != 0) return 0;
  return access.bytes & (access.writes ? record.touched() : record.written());
}

OMNISAN_INLINE Conflict conflict_with(HotWord record, u32 site, ByteMask contested) {
  const ByteMask written = contested & record.written();
  return {record, site, written != 0 ? written : contested, written != 0};
}

// As a write of no bytes.
std::optional<Conflict> conflict_with_allocation(HotWord hot, const WordAccess& access, const VectorClock& clock) {
  if (!tells_allocation(hot, access.word) || clock.has_seen(hot)) return std::nullopt;
  return Conflict{{hot.owner() | HotWord::kBornBit | HotWord::kUntouched}, 0, access.bytes, true};
}

// `earlier` without what `later`, which happens after it, supersedes.
OMNISAN_INLINE HotWord without_superseded(HotWord earlier, HotWord later) {
  if (later.atomic() && !earlier.atomic()) return earlier;
  const ByteMask gone = later.written() | (later.touched() & ~earlier.written());
  return {earlier.bits | HotWord::byte_bits(gone, true)};
}

void add_cell_after(ColdCell& last, u64 record, u32 site) {
  const u32 added = extra_cells.take();
  extra_cells[added] = {.records = {record}, .sites = {site}};
  __atomic_store_n(&last.more, added, __ATOMIC_RELEASE);
}

// Carries one access over the older records of a word.
class Update {
 public:
  Update(HotWord hot, const WordAccess& access, const VectorClock& clock)
      : newest{(access.owner | untouched_bytes(hot)) & ~access.byte_bits()},
        site(access.site),
        access_(access),
        clock_(clock) {}

  // What remains of the record, or zero.
  OMNISAN_INLINE u64 pass(HotWord record, u32 record_site) {
    if (((record.bits ^ access_.owner) & kIdentityBits) == 0) {
      if (record.written() != 0 || !access_.writes) site = record_site;
      newest.bits &= ~(HotWord::byte_bits(record.touched(), false) | record.written());
      newest.bits |= record.bits & HotWord::kBornBit;
      return 0;
    }
    if (clock_.has_seen(record)) {
      record = without_superseded(record, newest);
      if (record.touched() == 0) return 0;
      cold = std::max(cold, Cold::kAllOrdered);
    } else {
      const ByteMask contested = contested_bytes(record, access_);
      if (contested != 0 && (!conflict || !conflict->writes)) conflict = conflict_with(record, record_site, contested);
      cold = std::max(cold, record.written() != 0 ? Cold::kUnordered : Cold::kWritesOrdered);
    }
    return record.bits;
  }

  HotWord newest;
  u32 site;
  Cold cold = Cold::kStale;
  std::optional<Conflict> conflict;

 private:
  const WordAccess& access_;
  const VectorClock& clock_;
};

}  // namespace

std::optional<Conflict> LockedWord::record(const WordAccess& access, const VectorClock& clock) {
  OMNISAN_CHECK(access.word % 8 == 0 && (hot_.unaddressable() & access.bytes) == 0 && clock.has_seen({access.owner}));
  const std::optional<Conflict> with_allocation = conflict_with_allocation(hot_, access, clock);
  if (access.writes) empty_lanes(access, clock);
  Update update(hot_, access, clock);
  if (has_cell()) __builtin_prefetch(&cell(), 1);
  const HotWord previous = as_written_so_far({hot_.bits & ~(HotWord::kColdBits | HotWord::kLaneBits)}, word_);
  const u32 previous_site = previous.born() ? 0 : *site_of(word_);
  u64 displaced = hot_.has_history() && previous.touched() != 0 ? update.pass(previous, previous_site) : 0;

  if (displaced != 0 || has_cell() || cell_ != nullptr) {
    ColdCell* before = nullptr;
    for (ColdCell* at = &cell();;) {
      for (int index = 0; index < ColdCell::kRecords; ++index) {
        HotWord record{at->records[index]};
        if (record.bits != 0) {
          // The hot word grew without a look at the cells, so they may hold what it has superseded.
          if (record.slot() == previous.slot() && record.epoch() < previous.epoch()) {
            record = without_superseded(record, previous);
          }
          record.bits = record.touched() != 0 ? update.pass(record, at->sites[index]) : 0;
        }
        if (record.bits == 0 && displaced != 0) {
          record.bits = std::exchange(displaced, 0);
          at->sites[index] = previous_site;
        }
        __atomic_store_n(&at->records[index], record.bits, __ATOMIC_RELAXED);
      }
      if (before != nullptr && (at->records[0] | at->records[1]) == 0) {
        extra_cells.give_back(std::exchange(before->more, at->more));
        at = before;
      }
      if (at->more == 0) {
        if (displaced == 0) break;
        add_cell_after(*at, displaced, previous_site);
        break;
      }
      before = std::exchange(at, &extra_cells[at->more]);
    }
    if (cell_->sync_object != 0) update.cold = std::max(update.cold, Cold::kAllOrdered);
  }
  if (!access.atomic() || !hot_.atomic() || previous_site != kContestedSite) *site_of(word_) = update.site;
  hot_ = HotWord{update.newest.bits | (hot_.bits & HotWord::kLaneBits)}.with_cold(update.cold);
  return update.conflict ? update.conflict : with_allocation;
}

std::optional<Conflict> LockedWord::check(const WordAccess& access, const VectorClock& clock) {
  const auto against = [&](HotWord record, u32 site) {
    const ByteMask contested = record.has_history() && !clock.has_seen(record) ? contested_bytes(record, access) : 0;
    return contested != 0 ? std::optional(conflict_with(record, site, contested)) : std::nullopt;
  };
  std::optional<Conflict> conflict = against(as_written_so_far(hot_, word_), hot_.born() ? 0 : *site_of(word_));
  for (const ColdCell* at = has_cell() ? &cell() : nullptr; at != nullptr && !conflict;) {
    for (int index = 0; index < ColdCell::kRecords && !conflict; ++index) {
      conflict = against({at->records[index]}, at->sites[index]);
    }
    at = at->more != 0 ? &extra_cells[at->more] : nullptr;
  }
  if (!conflict) conflict = conflict_with_allocation(hot_, access, clock);
  if (!access.writes) return conflict;
  for_each_lane_entry(word_, hot_, [&](LaneEntry entry) {
    for (const HotWord read : {entry.newer(), entry.earlier()}) {
      if (!conflict) conflict = against(read, entry.site);
    }
  });
  return conflict;
}

bool LockedWord::has_seen_all_writes(const VectorClock& clock) {
  if (!hot_.has_history()) return false;
  if (plainly_follows_writes(hot_, clock)) return true;
  // Every write contests a plain read of the whole word.
  return !check({word_, 0xff, false, 0}, clock);
}

bool LockedWord::try_take_lane(const WordAccess& read, const VectorClock& clock, u64 entry_flags) {
  if (read.lane_bit == 0) return false;
  LaneEntry& place = lanes.at(word_, read.lane);
  if (hot_.has_lane(read.lane)) {
    // Plain and atomic reads of one word would push each other out.
    const HotWord present{load_entry(place).owner()};
    if (!clock.has_seen(present) || present.atomic() != read.atomic()) return false;
    empty_lane(read.lane, read, clock);
  }
  LaneEntry entry = first_entry(read);
  entry.bits |= entry_flags;
  store_entry(place, entry);
  hot_.bits |= HotWord::lane_bit(read.lane);
  return true;
}

void LockedWord::settle_lane(const WordAccess& read) {
  LaneEntry& place = lanes.existing(word_, read.lane_column);
  if (hot_.has_lane(read.lane) && load_entry(place).owner() == read.owner)
    __atomic_store_n(&place.bits, place.bits | LaneEntry::kSettledBit, __ATOMIC_RELAXED);
}

void LockedWord::empty_lane(Lane lane, const WordAccess& access, const VectorClock& clock) {
  const LaneEntry entry = load_entry(lanes.existing(word_, LaneTable::column(lane)));
  const HotWord later{(access.owner | HotWord::kUntouched) & ~access.byte_bits()};
  for (HotWord read : {entry.earlier(), entry.newer()}) {
    if (clock.has_seen(read)) read = without_superseded(read, later);
    if (read.touched() != 0) keep_read(read, entry.site);
  }
  hot_.bits &= ~HotWord::lane_bit(lane);
}

// It takes the place of its thread's earlier reads of the same bytes, so the cells do not grow with time.
void LockedWord::keep_read(HotWord read, u32 site) {
  ColdCell* last = &cell();
  hot_ = hot_.with_cold(std::max(hot_.cold(), Cold::kWritesOrdered));
  u64 waiting = read.bits;
  for (ColdCell* at = last; at != nullptr; at = at->more != 0 ? &extra_cells[at->more] : nullptr) {
    last = at;
    for (int index = 0; index < ColdCell::kRecords; ++index) {
      HotWord record{at->records[index]};
      if (record.bits != 0 && record.slot() == read.slot() && record.epoch() <= read.epoch()) {
        record = without_superseded(record, read);
        if (record.touched() == 0) record.bits = 0;
      }
      if (record.bits == 0 && waiting != 0) {
        record.bits = std::exchange(waiting, 0);
        at->sites[index] = site;
      }
      __atomic_store_n(&at->records[index], record.bits, __ATOMIC_RELAXED);
    }
  }
  if (waiting != 0) add_cell_after(*last, waiting, site);
}

std::optional<LockedWord> LockedWord::wait_and_lock(uptr word) {
  // A word that threads fight over moves several cache lines with each turn. So a loser stays away for a
  // microsecond, in which the winner takes several turns.
  constexpr u64 kCyclesAway = 2500;
  constexpr int kTimesAway = 8;
  Backoff backoff;
  for (int losses = 0;; ++losses) {
    if (load_hot(word).bits == HotWord::kUnaddressable) return std::nullopt;
    if (losses < kTimesAway) {
      for (const u64 start = cycle_count(); cycle_count() - start < kCyclesAway;) relax_processor();
    } else {
      backoff.wait();
    }
    HotWord hot = load_hot(word);
    if ((hot.bits & HotWord::kLockedBit) != 0 || !replace_hot(word, hot, hot.bits | HotWord::kLockedBit)) continue;
    if (options.race_shortcuts && hot.atomic() && *site_of(word) != kContestedSite) *site_of(word) = kContestedSite;
    return LockedWord(word, hot);
  }
}

}  // namespace omnisan
