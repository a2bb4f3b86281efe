#include "locks/lock_graph.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace omnisan {
namespace {

constexpr u32 kLocks = 24;
using Edges = std::array<std::bitset<kLocks>, kLocks>;

// Far enough apart for other ranks to fit between.
Hold lock(u32 number) { return {.address = 0x1000 + 3 * number, .identity = number + 1}; }

// The number of edges on a shortest way, or zero.
usize distance(const Edges& edges, u32 from, u32 to) {
  std::bitset<kLocks> reached = edges[from];
  for (usize length = 1; length <= kLocks; ++length) {
    if (reached[to]) return length;
    const std::bitset<kLocks> before = reached;
    for (u32 via = 0; via < kLocks; ++via) {
      if (before[via]) reached |= edges[via];
    }
  }
  return 0;
}

TEST(LockGraph, FindsAShortestCycleWheneverANewEdgeClosesOne) {
  std::mt19937 random(1);
  usize cycles = 0;
  for (int round = 0; round < 300; ++round) {
    LockGraph graph;
    Edges edges;
    for (int step = 0; step < 60; ++step) {
      const u32 from = random() % kLocks;
      const u32 to = (from + 1 + random() % (kLocks - 1)) % kLocks;
      const usize way_back = edges[from][to] ? 0 : distance(edges, to, from);
      edges[from][to] = true;
      const Vector<LockGraph::Step> cycle = graph.add({lock(from), lock(to), 0}, {}, [](uptr, u64) { return true; });
      ASSERT_EQ(cycle.size(), way_back == 0 ? 0 : way_back + 1) << "round " << round << ", step " << step;
      for (usize index = 0; index < cycle.size(); ++index) {
        ASSERT_TRUE(edges[cycle[index].held.identity - 1][cycle[index].taken.identity - 1]);
        ASSERT_EQ(cycle[index].taken.identity, cycle[(index + 1) % cycle.size()].held.identity);
      }
      cycles += cycle.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(cycles, 300);
}

}  // namespace
}  // namespace omnisan
