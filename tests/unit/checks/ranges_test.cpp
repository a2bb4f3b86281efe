// The quick looks at the planes of a range against a look at each byte.
#include <gtest/gtest.h>

#include <random>

#include "heap/frames.h"
#include "planes.h"

namespace omnisan {
namespace {

TEST(Ranges, NoticeOneOddByteOnlyInside) {
  ASSERT_TRUE(have_planes());
  constexpr uptr kBase = kSmallBlocks.begin + 5 * kMiB;
  constexpr u64 kCurrent = HotWord::owner_bits(3, 9);
  for (uptr word = kBase; word < kBase + 256; word += 8) store_hot(word, kCurrent);
  for (uptr odd = kBase; odd < kBase + 200; ++odd) {
    const bool was_read = odd % 3 == 0;
    store_hot(odd, kCurrent | (was_read ? 0x001 : 0x101) << odd % 8);
    *shadow_of(odd) = 0x10;
    for (uptr begin = kBase + 8; begin < kBase + 16; ++begin) {
      for (Range range{begin, begin + 1}; range.size() < 180; ++range.end) {
        ASSERT_EQ(passes_unseen(range, true, kCurrent), !range.contains(odd));
        ASSERT_EQ(passes_unseen(range, false, kCurrent), was_read || !range.contains(odd));
        ASSERT_EQ(is_poisoned(range), range.contains(odd));
      }
    }
    store_hot(odd, kCurrent);
    *shadow_of(odd) = 0;
  }
}

TEST(Ranges, AreAddressableAndClearedToTheByte) {
  ASSERT_TRUE(have_planes());
  constexpr uptr kBase = kSmallBlocks.begin + 6 * kMiB;
  for (uptr begin = kBase + 8; begin < kBase + 16; ++begin) {
    for (Range range{begin, begin + 1}; range.size() < 80; ++range.end) {
      set_addressable({kBase, kBase + 128}, false);
      set_addressable(range, true);
      ASSERT_TRUE(is_addressable(range));
      ASSERT_FALSE(is_addressable({range.begin - 1, range.end}));
      ASSERT_FALSE(is_addressable({range.begin, range.end + 1}));
      std::memset(shadow_of(kBase), 0xff, 128);
      clear_shadow(range);
      for (uptr at = kBase; at < kBase + 128; ++at) ASSERT_EQ(*shadow_of(at) == 0, range.contains(at));
    }
  }
}

TEST(FramePool, GivesNoFrameTwiceAndLetsEachRest) {
  ASSERT_TRUE(have_planes());
  constexpr unsigned kLog = 7;
  std::mt19937 random(3);
  FramePool pool;
  std::vector<uptr> live;
  std::vector<uptr> given_back;
  for (int step = 0; step < 20000; ++step) {
    if (!live.empty() && random() % 100 < (step / 300 % 2 == 0 ? 35U : 65U)) {
      pool.give_back(given_back.emplace_back(live.back()), kLog);
      live.pop_back();
      continue;
    }
    uptr frame = pool.take(kLog);
    if (frame == 0 && pool.add_frames(kLog)) frame = pool.take(kLog);
    ASSERT_TRUE(kStackFrames.contains(frame));
    ASSERT_EQ(std::ranges::count(live, frame), 0);
    ASSERT_EQ(std::ranges::count(std::span(given_back).last(std::min<usize>(given_back.size(), 8)), frame), 0);
    live.push_back(frame);
  }
  EXPECT_LT(pool.added_bytes(), usize{600} << kLog);
}

}  // namespace
}  // namespace omnisan
