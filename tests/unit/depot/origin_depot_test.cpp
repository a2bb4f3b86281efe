#include "depot/origin_depot.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

namespace omnisan {
namespace {

struct Depots {
  explicit Depots(OriginDepot::Limits limits) {
    stacks.nodes().map(1 << 16, "a test");
    origins.start(stacks, limits);
  }

  StackId stack(uptr pc) { return stacks.extend(0, pc); }

  // The stacks of the stores, newest first, and zero for a gap.
  std::vector<StackId> stores_of(Origin origin) const {
    std::vector<StackId> stores;
    for (; origin.kind() == Origin::Kind::kStore; origin = origins.store(origin).previous) {
      stores.push_back(origins.store(origin).stack);
    }
    return stores;
  }

  StackDepot stacks;
  OriginDepot origins;
};

TEST(OriginDepot, ChainsKeepTheirRootAndTheirNewestStores) {
  for (const u32 limit : {0U, 1U, 2U, 7U, 20U}) {
    Depots depots({.chain_length = limit});
    std::mt19937 random(limit);
    const Origin root = Origin::heap(depots.stack(1));
    std::map<std::vector<StackId>, Origin> ids;
    for (int walk = 0; walk < 200; ++walk) {
      Origin origin = root;
      std::vector<StackId> model;
      for (int step = 0; step < 30; ++step) {
        const StackId store = depots.stack(2 + random() % 2);
        origin = depots.origins.chain(origin, store);
        model.insert(model.begin(), store);
        if (limit != 0 && model.size() >= limit) {
          model.resize(limit - 1);
          model.push_back(0);
        }
        ASSERT_EQ(depots.stores_of(origin), model);
        ASSERT_EQ(depots.origins.root_of(origin), root);
        ASSERT_EQ(ids.emplace(model, origin).first->second, origin);
      }
    }
  }
}

TEST(OriginDepot, AStoreAtItsLimitKeepsOldChainsAndElseLeavesAGap) {
  Depots depots({.chains_per_stack = 2});
  const StackId store = depots.stack(100);
  const auto root = [&](uptr pc) { return Origin::heap(depots.stack(pc)); };
  const Origin first = depots.origins.chain(root(1), store);
  EXPECT_NE(first, root(1));
  EXPECT_NE(depots.origins.chain(root(2), store), root(2));
  EXPECT_EQ(depots.stores_of(depots.origins.chain(root(3), store)), std::vector<StackId>{0});
  EXPECT_EQ(depots.origins.chain(root(1), store), first);
  EXPECT_NE(depots.origins.chain(root(3), depots.stack(101)), root(3));
}

TEST(OriginDepot, GapsMergeAndTakeNoRoomInTheChain) {
  Depots depots({.chain_length = 3});
  OriginDepot& origins = depots.origins;
  const StackId first = depots.stack(100);
  const StackId second = depots.stack(101);
  Origin origin =
      origins.chain(origins.skip(origins.skip(origins.chain(Origin::heap(depots.stack(1)), first))), second);
  EXPECT_EQ(depots.stores_of(origin), (std::vector<StackId>{second, 0, first}));
  origin = origins.chain(origins.skip(origin), first);
  EXPECT_EQ(depots.stores_of(origin), (std::vector<StackId>{first, 0, second, 0}));
}

TEST(OriginDepot, KeepsItsOwnCopyOfAVariablesName) {
  Depots depots({});
  char name[] = "total";
  const Origin origin = depots.origins.add_variable({name, "sum", "sum.c", 3});
  name[0] = 'x';
  EXPECT_STREQ(depots.origins.variable(origin).name, "total");
  EXPECT_TRUE(depots.origins.knows(origin));
  EXPECT_FALSE(depots.origins.knows({origin.id + 1}));
  EXPECT_FALSE(depots.origins.knows({}));
}

}  // namespace
}  // namespace omnisan
