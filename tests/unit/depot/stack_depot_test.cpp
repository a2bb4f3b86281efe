#include "depot/stack_depot.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <thread>
#include <vector>

namespace omnisan {
namespace {

using Stack = std::vector<uptr>;

std::vector<Stack> random_stacks() {
  std::mt19937 random(3);
  std::vector<Stack> stacks(5000);
  for (Stack& stack : stacks) {
    stack.resize(random() % 8);
    for (uptr& pc : stack) pc = 0x1000 + random() % 5;
  }
  return stacks;
}

Stack frames_of(const StackDepot& depot, StackId id) {
  Stack frames(64);
  frames.resize(depot.get(id, frames));
  return frames;
}

TEST(StackDepot, GivesEqualStacksOneIdAndReturnsTheirFrames) {
  StackDepot depot;
  depot.nodes().map(1 << 20, "a test");
  std::map<Stack, StackId> ids;
  for (const Stack& stack : random_stacks()) {
    const StackId id = depot.put(stack);
    EXPECT_EQ(ids.emplace(stack, id).first->second, id);
    EXPECT_EQ(frames_of(depot, id), stack);
  }
}

TEST(StackDepot, ThreadsAgreeOnIdsThroughTheirCaches) {
  StackDepot depot;
  depot.nodes().map(1 << 20, "a test");
  const std::vector<Stack> stacks = random_stacks();
  std::vector<StackId> ids[4];
  {
    std::vector<std::jthread> threads;
    for (auto& own : ids) {
      threads.emplace_back([&] {
        StackCache cache;
        for (const Stack& stack : stacks) {
          StackId id = 0;
          for (auto pc = stack.rbegin(); pc != stack.rend(); ++pc) id = cache.extend(depot, id, *pc);
          own.push_back(id);
        }
      });
    }
  }
  for (const auto& own : ids) {
    for (usize index = 0; index < stacks.size(); ++index) ASSERT_EQ(own[index], depot.put(stacks[index]));
  }
}

TEST(StackDepot, KeepsTheOuterFramesWhenFull) {
  StackDepot depot;
  depot.nodes().map(3, "a test");
  EXPECT_EQ(frames_of(depot, depot.put(Stack{4, 3, 2, 1})), (Stack{2, 1}));
}

}  // namespace
}  // namespace omnisan
