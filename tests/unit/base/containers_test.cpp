#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>

#include "base/containers/hash_map.h"
#include "base/containers/ring_buffer.h"
#include "base/system_call.h"
#include "base/text.h"

namespace omnisan {
namespace {

TEST(RingBuffer, KeepsTheNewestItemsNewestFirst) {
  std::mt19937 random(1);
  for (const usize capacity : {0, 1, 2, 7, 512, 513}) {
    RingBuffer<u64> ring(capacity);
    std::deque<u64> model;
    for (int step = 0; step < 1200; ++step) {
      model.push_front(random());
      ring.push(model.front());
      if (model.size() > capacity) model.pop_back();
      ASSERT_EQ(ring.size(), model.size());
      for (usize age = 0; age < model.size(); ++age) ASSERT_EQ(ring[age], model[age]);
    }
  }
}

TEST(HashMap, AgreesWithAnOrderedMap) {
  std::mt19937 random(2);
  HashMap<int> map;
  std::map<u64, int> model;
  for (int step = 0; step < 50000; ++step) {
    const u64 key = 1 + random() % 300;
    if (random() % 2 == 0) {
      map[key] = model[key] = step;
    } else {
      map.erase(key);
      model.erase(key);
    }
    const u64 probe = 1 + random() % 300;
    ASSERT_EQ(map.size(), model.size());
    ASSERT_EQ(map.find(probe) != nullptr ? *map.find(probe) : -1, model.contains(probe) ? model[probe] : -1);
  }
}

TEST(Vector, KeepsNestedVectorsThroughGrowthInsertionAndErasure) {
  Vector<Vector<int>> rows;
  for (int row = 0; row < 5000; ++row) rows.push_back({}).push_back(row);
  rows.insert(1, rows[4999]);
  rows.erase(2, 10);
  rows.erase_if([](const Vector<int>& row) { return row[0] == 12; });
  ASSERT_EQ(rows.size(), 4990U);
  EXPECT_EQ(rows[1][0], 4999);
  EXPECT_EQ(rows[2][0], 11);
  EXPECT_EQ(rows[3][0], 13);
}

TEST(Text, FormatsNumbers) {
  Text text;
  text << INT64_MIN << ' ' << UINT64_MAX << ' ' << 0 << ' ' << Hex{0xbeef, 6};
  EXPECT_EQ(text.view(), "-9223372036854775808 18446744073709551615 0 0x00beef");
}

TEST(Text, GrowsWhileFixedTextCutsOff) {
  Text text;
  FixedText<5> fixed;
  for (int part = 0; part < 10000; ++part) {
    text << "abc";
    fixed << "abc";
  }
  EXPECT_EQ(text.view().size(), 30000U);
  EXPECT_STREQ(fixed.c_str(), "abcab");
}

TEST(TryReadMemory, FailsOnUnmappedMemory) {
  const int source = 7;
  int copy = 0;
  EXPECT_FALSE(try_read_memory(&copy, 8, sizeof copy));
  EXPECT_TRUE(try_read_memory(&copy, address_of(&source), sizeof copy));
  EXPECT_EQ(copy, 7);
}

}  // namespace
}  // namespace omnisan
