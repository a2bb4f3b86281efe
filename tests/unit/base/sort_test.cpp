#include "base/containers/sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <span>
#include <vector>

namespace omnisan {
namespace {

using Keys = std::vector<int>;

constexpr int kMany = 20'000;

double n_log_n(int count) { return count * std::log2(count); }

template <typename Make>
Keys keys_of(int count, Make make) {
  Keys keys(count);
  for (int index = 0; index < count; ++index) keys[index] = make(index);
  return keys;
}

// Checks the result too.
usize comparisons_to_sort(Keys keys) {
  Keys expected = keys;
  std::sort(expected.begin(), expected.end());
  usize comparisons = 0;
  sort(keys, [&](int a, int b) { return ++comparisons, a < b; });
  EXPECT_EQ(keys, expected);
  return comparisons;
}

TEST(Sort, AgreesWithTheStandardSortOnRandomInput) {
  std::mt19937 random(1);
  for (int count = 0; count < 400; ++count) {
    for (const unsigned distinct : {2, 10, 100'000}) {
      comparisons_to_sort(keys_of(count, [&](int) { return random() % distinct; }));
    }
  }
}

TEST(Sort, IsLinearOnSortedAndOnEqualKeys) {
  EXPECT_LT(comparisons_to_sort(keys_of(kMany, [](int index) { return index; })), kMany);
  EXPECT_LT(comparisons_to_sort(Keys(kMany, 7)), kMany);
}

TEST(Sort, IsFastOnNearlySortedInput) {
  Keys keys = keys_of(kMany, [](int index) { return index; });
  for (const int place : {100, 7'000, 15'000}) std::swap(keys[place], keys[place + 3]);
  EXPECT_LT(comparisons_to_sort(keys), 4 * kMany);
}

TEST(Sort, IsNLogNOnPatterns) {
  std::mt19937 random(2);
  for (const Keys& keys :
       {keys_of(kMany, [](int index) { return -index; }),
        keys_of(kMany, [](int index) { return std::min(index, kMany - index); }),
        keys_of(kMany, [](int index) { return index % 100; }),
        keys_of(kMany, [](int index) { return (index + 1) % kMany; }),
        keys_of(kMany, [&](int) { return random() % 2; }), keys_of(kMany, [&](int) { return random() % kMany; })}) {
    EXPECT_LT(comparisons_to_sort(keys), 2 * n_log_n(kMany));
  }
}

// The adversary decides a key only when it must, and then makes whatever looks like the pivot the least key left.
// That drives any quicksort with no way out to quadratic time.
TEST(Sort, IsNLogNAgainstAnAdversary) {
  constexpr int kUndecided = kMany;
  Keys keys(kMany, kUndecided);
  keys[0] = keys[2] = 1;  // or the adversary's answers would make the input sorted
  keys[1] = keys[3] = 0;
  int next_key = 2;
  int suspect = 0;
  Keys items = keys_of(kMany, [](int index) { return index; });
  sort(items, [&](int a, int b) {
    if (keys[a] == kUndecided && keys[b] == kUndecided) keys[a == suspect ? a : b] = next_key++;
    if (keys[a] == kUndecided) suspect = a;
    if (keys[b] == kUndecided) suspect = b;
    return keys[a] < keys[b];
  });
  const usize comparisons = comparisons_to_sort(keys);
  EXPECT_GT(comparisons, 2 * n_log_n(kMany)) << "the adversary has not reached the heap sort";
  EXPECT_LT(comparisons, 4 * n_log_n(kMany));
}

TEST(Sort, KeepsItsItemsWhenTheOrderIsNonsense) {
  std::mt19937 random(3);
  for (const unsigned chance : {0, 1, 5, 9, 10}) {
    const Keys original = keys_of(1000, [](int index) { return index; });
    Keys keys = original;
    sort(std::span(keys).subspan(1, 998), [&](int a, int b) {
      EXPECT_TRUE(std::min(a, b) > 0 && std::max(a, b) < 999);
      return random() % 10 < chance;
    });
    std::sort(keys.begin(), keys.end());
    EXPECT_EQ(keys, original);
  }
}

TEST(Sort, MovesItemsThatCannotBeCopied) {
  std::vector<std::unique_ptr<int>> items(100);
  for (int index = 0; index < 100; ++index) items[index] = std::make_unique<int>(index * 37 % 100);
  sort(items, [](const auto& a, const auto& b) { return *a < *b; });
  for (int index = 0; index < 100; ++index) EXPECT_EQ(*items[index], index);
}

}  // namespace
}  // namespace omnisan
