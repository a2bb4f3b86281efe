// Records the use of a lock or an atomic in its word's history, and finds its sync object.
#pragma once

#include "address/address.h"
#include "race/sync_objects.h"

namespace omnisan {

// Using a lock or the like counts as an atomic read of its first byte, so that it races with making or freeing the
// lock. Foreign code may order those by means that we do not see.
OMNISAN_INLINE Access use_of_object(const Thread& thread, Caller caller, uptr address) {
  const bool checks_race = caller.instrumented && thread.ignores.accesses == 0;
  return {caller, {address, address + 1}, kChecksAddress | (checks_race ? kChecksRace : 0U), true};
}

// Records an atomic access over an earlier one just like it that it comes after, as a word that is used again and again
// mostly has. False if there is none, or if the access may race.
OMNISAN_INLINE bool try_renew_atomic(LockedWord& word, const WordAccess& access, const VectorClock& clock) {
  if (!word.has_cell()) return false;
  const HotWord hot = word.hot();
  const u64 renewed = (access.owner | untouched_bytes(hot)) & ~access.byte_bits();
  const auto can_replace = [&](HotWord record) {
    return ((record.bits ^ renewed) & (HotWord::kAtomicBit | HotWord::kUntouched)) == 0 && clock.has_seen(record);
  };
  const auto may_race = [&](HotWord record) { return !record.atomic() && !clock.has_seen(record); };
  if (may_race(hot)) return false;

  u64* place = nullptr;
  u32* site = nullptr;
  const bool replaces_hot = can_replace(hot);
  const bool cells_are_ordered = replaces_hot && hot.cold() == Cold::kAllOrdered;
  for (ColdCell* cell = cells_are_ordered ? nullptr : &word.cell(); cell != nullptr;) {
    for (int index = 0; index < ColdCell::kRecords; ++index) {
      const HotWord record{cell->records[index]};
      if (may_race(record)) return false;
      // The full way drops what is superseded, after which the cells need no look.
      if (replaces_hot && access.writes && record.bits != 0 && record.atomic() && record.written() == 0 &&
          (record.touched() & ~access.bytes) == 0 && clock.has_seen(record)) {
        return false;
      }
      if (!can_replace(record)) continue;
      place = &cell->records[index];
      site = &cell->sites[index];
    }
    cell = cell->more != 0 ? &extra_cells[cell->more] : nullptr;
  }

  u64 successor = renewed | (hot.bits & (HotWord::kColdBits | HotWord::kLaneBits));
  if (replaces_hot) {
    if (*site_of(access.word) != kContestedSite) *site_of(access.word) = access.site;
  } else if (place != nullptr) {
    __atomic_store_n(place, renewed, __ATOMIC_RELAXED);
    *site = access.site;
    const Cold cold = std::max(hot.cold(), access.writes ? Cold::kUnordered : Cold::kWritesOrdered);
    successor = hot.with_cold(cold).bits;
  } else {
    return false;
  }
  word.set_hot({successor});
  return true;
}

// Records an atomic access in its locked word, which also keeps the word's sync objects alive.
OMNISAN_INLINE std::optional<Conflict> record_atomic(Thread& thread, LockedWord& word, const Access& access) {
  WordAccess part = part_in_word(thread, access, round_down(access.range.begin, 8));
  // A record of no bytes conflicts with nothing, and makes the cell count.
  if (!access.wants(kChecksRace)) part.bytes = 0;
  if (part.writes) word.empty_lanes(part, thread.clock);
  if (part.bytes == 0) return word.has_cell() ? std::nullopt : word.record(part, thread.clock);
  if (part.is_in(word.hot()) && word.has_cell()) return std::nullopt;
  if (tracking_races()) thread.trace_access(access.caller, access.range, access.writes(), true);
  return try_renew_atomic(word, part, thread.clock) ? std::nullopt : word.record(part, thread.clock);
}

// A use that is sure to be followed by another, as taking a lock is, need not be recorded.
enum class Trail : u8 { kNone, kRecord };

// Checks `access`, and then calls `update` with the sync object at its start. False if that is unaddressable.
template <Trail kTrail = Trail::kRecord, typename Update>
OMNISAN_INLINE bool with_sync_object(Thread& thread, const Access& access, Update update) {
  const uptr address = access.range.begin;
  const uptr word_address = round_down(address, 8);
  if (!is_program_memory(address)) return false;
  std::optional<LockedWord> word = LockedWord::lock(word_address);
  if (!word || (word->hot().unaddressable() >> address % 8 & 1) != 0) [[unlikely]] {
    if (word) word->unlock();
    check_address(thread, access);
    return false;
  }
  SyncObject& object = sync_object(*word, address);
  // An atomic load in a lane takes the clock to be as it last found it.
  word->empty_lanes({word_address}, thread.clock);
  std::optional<Conflict> conflict;
  if (kTrail == Trail::kRecord || !word->has_cell()) {
    conflict = record_atomic(thread, *word, access);
  } else if (access.wants(kChecksRace)) {
    conflict = word->check(part_in_word(thread, access, word_address), thread.clock);
  }
  update(object);
  word->unlock();
  if (conflict) [[unlikely]]
    report_race(thread, access, word_address, *conflict);
  return true;
}

}  // namespace omnisan
