#include "race/race.h"

#include "race/sync_objects.h"

namespace omnisan {
namespace {

// Whoever else touches a word at this moment races with a write to all of it, and that race shows in another word of
// a long range. So the common large copy does without a locked instruction for each word. This writes the run of whole
// words from `part` on that have the same history, and returns its end.
OMNISAN_INLINE uptr overwrite_run(HotWord hot, const WordAccess& part, uptr end, const VectorClock& clock) {
  const u64 successor = part.bytes == 0xff && hot.cold() == Cold::kStale ? simple_successor(hot, part, clock) : 0;
  if (successor == 0) return part.word;
  if (hot.lanes() != 0) end = part.word + 8;
  const bool new_site = takes_site(hot, part);
  u64* hot_word = hot_of(part.word);
  u32* site = site_of(part.word);
  uptr word = part.word;
  do {
    if (new_site) *site++ = part.site;
    __atomic_store_n(hot_word++, successor, __ATOMIC_RELEASE);
    word += 8;
  } while (word + 8 <= end && __atomic_load_n(hot_word, __ATOMIC_ACQUIRE) == hot.bits);
  return word;
}

// Records `range` word by word. A word that needs more than the quick steps, or is unaddressable, goes to `go_on`,
// which can end the walk by returning false.
template <bool kIsWrite, typename Announce, typename GoOn>
OMNISAN_INLINE bool record_words(WordAccess part, Range range, const VectorClock& clock, Announce announce,
                                 GoOn go_on) {
  const bool is_long_write = kIsWrite && range.size() > 32 && !part.atomic() && options.race_shortcuts;
  part.writes = kIsWrite;
  part.bytes = 0xff << range.begin % 8;
  for (part.word = round_down(range.begin, 8); part.word < range.end; part.word += 8, part.bytes = 0xff) {
    if (range.end - part.word < 8) part.bytes &= 0xff >> (-range.end % 8);
    const HotWord hot = load_hot(part.word);
    if (part.is_in(hot)) continue;
    Progress progress = Progress::kNeedsCells;
    if ((hot.unaddressable() & part.bytes) == 0) [[likely]] {
      if (is_long_write) {
        announce();
        if (const uptr done = overwrite_run(hot, part, range.end, clock); done != part.word) {
          part.word = done - 8;
          continue;
        }
      }
      progress = record_quickly(hot, part, clock, announce);
    }
    if (progress != Progress::kRecorded && !go_on(progress, part)) return false;
  }
  return true;
}

template <bool kIsWrite>
OMNISAN_INLINE void check_words(Thread& thread, const Access& access) {
  bool traced = false;
  bool raced = false;
  const auto announce = [&] {
    if (!std::exchange(traced, true)) thread.trace_access(access.caller, access.range, kIsWrite, access.atomic);
  };
  const WordAccess first = part_in_word(thread, access, round_down(access.range.begin, 8));
  record_words<kIsWrite>(first, access.range, thread.clock, announce, [&](Progress progress, WordAccess part) {
    announce();
    const std::optional<Conflict> conflict = record_with_cells(progress, part, thread.clock);
    if (conflict && !raced) raced = report_race(thread, access, part.word, *conflict);
    return true;
  });
}

// For a range that reaches into two pages at most; a longer one is recorded like any other.
OMNISAN_INLINE bool is_in_constant_pages(Range range) {
  return is_constant(range.begin) && range.size() <= kPageSize && is_constant(range.end - 1);
}

OMNISAN_KEEPS_REGISTERS OMNISAN_NOINLINE void trace_range(Thread& thread, uptr pc, Range range, bool writes) {
  thread.trace_access(Caller::compiled(pc), range, writes, false);
}

template <bool kIsWrite>
OMNISAN_NOINLINE bool try_record_words(Thread& thread, uptr pc, Range range, uptr first, bool traced) {
  return record_words<kIsWrite>(
      word_access(thread, pc, first, 0, kIsWrite), {first, range.end}, thread.clock,
      [&]() OMNISAN_INLINE_LAMBDA {
        if (!std::exchange(traced, true)) trace_range(thread, pc, range, kIsWrite);
      },
      [](Progress, const WordAccess&) { return false; });
}

}  // namespace

std::optional<Conflict> record_with_cells(Progress progress, const WordAccess& part, const VectorClock& clock) {
  const bool stays_aside = !part.writes && progress != Progress::kWantsHotWord;
  if (const HotWord hot = load_hot(part.word); stays_aside && hot.has_lane(part.lane)) {
    if (try_renew_read(hot, part, clock)) return std::nullopt;
  }
  std::optional<LockedWord> word = LockedWord::lock(part.word);
  if (!word) return std::nullopt;
  std::optional<Conflict> conflict;
  if ((word->hot().unaddressable() & part.bytes) == 0 &&
      !(stays_aside && !part.atomic() && word->has_seen_all_writes(clock) && word->try_take_lane(part, clock))) {
    if (part.writes && !part.atomic() && word->has_cell()) end_sync_objects(word->cell(), part.bytes);
    if (progress == Progress::kWantsHotWord) word->settle_lane(part);
    conflict = word->record(part, clock);
  }
  word->unlock();
  return conflict;
}

void check_race(Thread& thread, const Access& access) {
  access.writes() ? check_words<true>(thread, access) : check_words<false>(thread, access);
}

bool try_record_write(Thread& thread, uptr pc, Range range) {
  return try_record_words<true>(thread, pc, range, range.begin, false);
}

bool try_record_read(Thread& thread, uptr pc, Range range) {
  if (is_in_constant_pages(range)) return is_addressable(range);
  // Mostly the thread has the lane of each word, which takes a much shorter loop.
  bool traced = false;
  WordAccess read = word_access(thread, pc, range.begin, 0xff << range.begin % 8, false);
  for (; read.word < range.end; read.word += 8, read.bytes = 0xff) {
    if (range.end - read.word < 8) read.bytes &= 0xff >> (-range.end % 8);
    const HotWord hot = load_hot(read.word);
    if (read.is_in(hot)) continue;
    if ((hot.bits & read.lane_bit) == 0 || (hot.unaddressable() & read.bytes) != 0 ||
        renew_entry(hot, read, [&]() OMNISAN_INLINE_LAMBDA {
          if (!std::exchange(traced, true)) trace_range(thread, pc, range, false);
        }) != Progress::kRecorded) {
      return try_record_words<false>(thread, pc, range, std::max(read.word, range.begin), traced);
    }
  }
  return true;
}

void check_race_with_free(Thread& thread, const Access& access) {
  constexpr u64 kMoreToSee =
      ~u64{0} << HotWord::kSlotShift | HotWord::kColdBits | HotWord::kLockedBit | HotWord::kLaneBits;
  const u64 owner = thread.owner;
  const auto are_all_own = [owner](const u64* eight) {
    WordPair differences = {};
    for (usize at = 0; at < 8; at += 2) differences |= load_unaligned<WordPair>(eight + at) ^ owner;
    return ((differences[0] | differences[1]) & kMoreToSee) == 0;
  };
  for (uptr word = access.range.begin; word < access.range.end; word += 8) {
    while (word % 64 == 0 && word + 64 < access.range.end && are_all_own(hot_of(word))) word += 64;
    const HotWord hot = load_hot(word);
    if (((hot.bits ^ owner) & kMoreToSee) == 0 || !hot.has_history()) continue;
    if (!hot.locked() && hot.cold() <= Cold::kAllOrdered && thread.clock.has_seen(hot) &&
        supersedes_lanes(hot, {word, 0xff, true}, thread.clock)) {
      continue;
    }
    std::optional<LockedWord> locked = LockedWord::lock(word);
    if (!locked) continue;
    const std::optional<Conflict> conflict = locked->check(part_in_word(thread, access, word), thread.clock);
    locked->unlock();
    if (conflict && report_race(thread, access, word, *conflict)) return;
  }
}

void forget_history(Range range) {
  if (!has_sync_objects()) return;
  for (uptr word = round_down(range.begin, 8); word < range.end; word += 8) {
    const HotWord hot = load_hot(word);
    if (hot.has_history() && (hot.touched() & bytes_in_range(word, range)) != 0) {
      store_hot(word, HotWord::fresh(~hot.unaddressable()));
    }
  }
}

void forget_overwritten(Range range) {
  for (uptr word = round_down(range.begin, 8); word < range.end; word += 8) {
    std::optional<LockedWord> locked = load_hot(word).has_history() ? LockedWord::lock(word) : std::nullopt;
    if (!locked) continue;
    const HotWord hot = locked->hot();
    const bool covers_record = (hot.touched() & ~bytes_in_range(word, range)) == 0;
    if (covers_record && !(locked->has_cell() && locked->cell().sync_object != 0))
      locked->set_hot({HotWord::fresh(~hot.unaddressable())});
    locked->unlock();
  }
}

}  // namespace omnisan
