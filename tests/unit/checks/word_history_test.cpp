// The race decision against a model that keeps every access and compares each with all before it.
#include "race/word_history.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "heap/size_classes.h"
#include "planes.h"

namespace omnisan {
namespace {

constexpr Slot kThreads = 5;
constexpr uptr kWord = kSmallBlocks.begin + kMiB;

struct PastAccess {
  Slot thread;
  Epoch epoch;
  ByteMask bytes;
  bool writes;
  bool atomic;
};

class World {
 public:
  World() {
    EXPECT_TRUE(have_planes());
    store_hot(kWord, HotWord::kFresh);
    for (Slot thread = 0; thread < kThreads; ++thread) clocks_[thread].set(thread, 1);
  }

  void hand_over(Slot from, Slot to) {
    if (from != to) clocks_[to].join(clocks_[from]);
    clocks_[from].set(from, clocks_[from][from] + 1);
  }

  PastAccess access_by(Slot thread, ByteMask bytes, bool writes, bool atomic) const {
    return {thread, clocks_[thread][thread], bytes, writes, atomic};
  }

  // The bytes on which the model finds a race.
  ByteMask model(const PastAccess& now) {
    ByteMask racy = 0;
    for (const PastAccess& past : past_) {
      const bool conflicts = (past.writes || now.writes) && !(past.atomic && now.atomic);
      if (conflicts && past.epoch > clocks_[now.thread][past.thread]) racy |= past.bytes & now.bytes;
    }
    past_.push_back(now);
    return racy;
  }

  struct Verdict {
    bool repeats = false;  // an access that is in the history already
    std::optional<Conflict> conflict;
  };

  Verdict product(const PastAccess& now, bool with_shortcuts) {
    const u64 owner = HotWord::owner_bits(now.thread, now.epoch) | (now.atomic ? HotWord::kAtomicBit : 0);
    const WordAccess access{kWord, now.bytes, now.writes, owner, 0, now.thread % HotWord::kLaneCount};
    const HotWord hot = load_hot(kWord);
    const VectorClock& clock = clocks_[now.thread];
    if (with_shortcuts) {
      if (access.is_in(hot)) return {true};
      bool is_news = false;
      const Progress progress = record_quickly(hot, access, clock, [&] { is_news = true; });
      if (progress == Progress::kRecorded) return {!is_news};
      return {false, record_with_cells(progress, access, clock)};
    }
    LockedWord word = *LockedWord::lock(kWord);
    const bool foreseen = word.check(access, clock).has_value();
    const std::optional<Conflict> conflict = word.record(access, clock);
    word.unlock();
    EXPECT_EQ(foreseen, conflict.has_value());
    return {false, conflict};
  }

  bool happened(const Conflict& conflict) const {
    return std::ranges::any_of(past_, [&](const PastAccess& past) {
      return past.thread == conflict.record.slot() && past.epoch == conflict.record.epoch() &&
             past.writes == conflict.writes && (past.bytes & conflict.bytes) != 0;
    });
  }

 private:
  VectorClock clocks_[kThreads];
  std::vector<PastAccess> past_;
};

TEST(WordHistory, FindsExactlyTheRacesOfTheModel) {
  int races = 0;
  int clean = 0;
  for (unsigned seed = 0; seed < 9000; ++seed) {
    std::mt19937 random(seed);
    World world;
    const unsigned hand_overs = 30 + random() % 65;
    const unsigned writes = 1 + random() % 50;
    bool has_raced = false;
    Slot thread = 0;
    PastAccess kind{};
    for (int step = 0; step < 120; ++step) {
      if (random() % (seed % 4 != 0 ? 3 : 16) == 0) {
        const Slot next = random() % kThreads;
        if (random() % 100 < hand_overs) world.hand_over(thread, next);
        thread = next;
      }
      // Some programs repeat themselves often enough for a read to move from its lane to the hot word.
      if (step == 0 || seed % 4 != 0 || random() % 12 == 0) {
        const usize size = usize{1} << random() % 4;
        kind = {.bytes = byte_mask(random() % (9 - size), size),
                .writes = random() % 100 < writes,
                .atomic = random() % 6 == 0};
      }
      const PastAccess now = world.access_by(thread, kind.bytes, kind.writes, kind.atomic);
      const ByteMask racy = world.model(now);
      const World::Verdict verdict = world.product(now, seed % 3 == 0 || (seed % 3 == 1 && step % 4 != 0));
      if (verdict.repeats) {
        // What it races with came after its twin, and was found then.
        ASSERT_TRUE(racy == 0 || has_raced) << "seed " << seed << ", step " << step;
      } else if (verdict.conflict) {
        ASSERT_EQ(verdict.conflict->bytes & ~racy, 0) << "seed " << seed << ", step " << step;
        ASSERT_TRUE(world.happened(*verdict.conflict)) << "seed " << seed << ", step " << step;
      } else {
        ASSERT_EQ(racy, 0) << "seed " << seed << ", step " << step;
      }
      has_raced |= verdict.conflict.has_value();
      ++(racy != 0 ? races : clean);
    }
  }
  EXPECT_GT(races, 20000);
  EXPECT_GT(clean, 20000);
}

TEST(WordHistory, KeepsUnaddressableBytesAndIgnoresBytesThatABornRecordNeverSet) {
  World world;
  store_hot(kWord, HotWord::owner_bits(0, 1) | HotWord::kBornBit | HotWord::fresh(0x3f));
  store_unaligned(shadow_of(kWord), u64{0xffff});
  const std::optional<Conflict> with_allocation = world.product(world.access_by(1, 0x03, true, false), true).conflict;
  ASSERT_TRUE(with_allocation);
  EXPECT_EQ(with_allocation->record.touched(), 0);
  const std::optional<Conflict> conflict = world.product(world.access_by(1, 0x04, false, false), true).conflict;
  ASSERT_TRUE(conflict);
  EXPECT_TRUE(conflict->record.born());
  EXPECT_EQ(load_hot(kWord).unaddressable(), 0xc0);
  store_unaligned(shadow_of(kWord), u64{0});
}

TEST(AddressMap, NoTwoPlanesOrTablesOverlap) {
  // The lowest and the highest pages of all are never the program's.
  const Range program[] = {
      {64 * kKiB, kLowMemory.end}, kMiddleMemory, {kHighMemory.begin, kHighMemory.end - 64 * kKiB}};
  std::vector<Range> parts = {kSideIndexes, kPageFlags, kSidePages, kBlockHeaders, kFrameHeaders};
  for (const Range range : program) {
    for (const auto plane : {shadow_address, hot_address, origin_address, witness_address, site_address}) {
      parts.push_back({plane(range.begin), plane(range.end - 1) + 1});
    }
  }
  for (const Range& part : parts) {
    EXPECT_TRUE(std::ranges::any_of(
        kPlaneRanges, [&](Range mapped) { return mapped.contains(part.begin) && part.end <= mapped.end; }));
    for (const Range& other : parts)
      EXPECT_TRUE(&part == &other || !part.overlaps(other)) << std::hex << part.begin << ' ' << other.begin;
  }
}

TEST(SizeClasses, GiveTheSmallestSlotThatFitsAndFindItAgain) {
  for (usize size = 17; size <= SizeClass::kLargest; size += 1 + size / 1000) {
    const u32 index = SizeClass::fitting(size);
    ASSERT_GE(kSizeClasses[index].size, size);
    ASSERT_TRUE(index == 0 || kSizeClasses[index - 1].size < size);
  }
  for (const SizeClass& size_class : kSizeClasses) {
    const usize last = size_class.span_size() / size_class.size - 1;
    EXPECT_EQ(size_class.chunk_number(last * size_class.size), last);
    EXPECT_EQ(size_class.chunk_number(last * size_class.size - 1), last - 1);
  }
}

}  // namespace
}  // namespace omnisan
