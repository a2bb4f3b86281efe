// The tracker's tables against plain models.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <random>
#include <string>

#include "track/block_table.h"
#include "track/catalog.h"
#include "track/directory.h"
#include "track/timeline.h"

namespace omnisan::track {
namespace {

class Tables : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    choose_directory(folder_.c_str());
    ASSERT_TRUE(file_.create(Mode::kDetail));
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  usize own_bytes() const {
    usize bytes = 0;
    for (const Region& region : file_->regions.used()) bytes += region.range.size();
    return bytes;
  }

  std::string folder_ = testing::TempDir() + "omnisan-track-XXXXXX";
  SharedFile file_;
  RegionTable regions_{file_};
  std::mt19937_64 random_{8};
};

TEST_F(Tables, RegionsCutEachOtherAsMappingsDo) {
  constexpr uptr kPages = 200;
  Owner model[kPages] = {};
  for (Owner owner = 1; owner < 3000; ++owner) {
    const uptr first = random_() % kPages;
    const uptr end = std::min(kPages, first + random_() % 20);
    const Range range{first * kPageSize, end * kPageSize};
    const bool adds = random_() % 3 != 0;
    adds ? regions_.add({range, owner, RegionKind::kMapping}) : regions_.remove(range);
    std::fill(model + first, model + end, adds ? owner : 0);
    for (uptr page = 0; page < kPages; ++page)
      ASSERT_EQ(regions_.find(page * kPageSize).value_or(Region{}).owner, model[page]);
    ASSERT_EQ(regions_.mapped_bytes(), (kPages - std::ranges::count(model, 0)) * kPageSize);
  }
}

TEST_F(Tables, BlocksAreFoundWhateverTheirSizeAndAlignment) {
  BlockTable blocks(regions_);
  ASSERT_TRUE(blocks.start(false));
  std::map<uptr, std::pair<u64, u64>> model;
  for (int step = 0; step < 200'000; ++step) {
    // Crowded, across the edge of a leaf, and sometimes beyond the usual address space.
    const uptr address = (random_() % 8 == 0 ? uptr{1} << 50 : 64 * kMiB - 8000) + random_() % 4000 * 4;
    const Block taken = blocks.take(address);
    const auto known = model.extract(address);
    ASSERT_EQ(static_cast<bool>(taken), !known.empty());
    if (taken) {
      ASSERT_EQ((std::pair<u64, u64>(u64{taken.size}, u64{taken.owner})), known.mapped());
    } else {
      const auto [size, owner] =
          model[address] = {random_() % 2 == 0 ? random_() % 600 : random_() % kTiB, random_() % (1 << kOwnerBits)};
      ASSERT_TRUE(blocks.put(address, Block::of(size, owner)));
    }
  }
}

TEST_F(Tables, TheHashGivesItsMemoryBack) {
  BlockHash hash(regions_);
  constexpr u64 kCount = 200'000;
  for (u64 key = 1; key <= kCount; ++key) ASSERT_TRUE(hash.put(key, Block::of(key, 0)));
  const usize full = own_bytes();
  hash.take_each([](u64 key, Block) { return key % 3 == 0; });
  for (u64 key = 1; key <= kCount; ++key) ASSERT_EQ(u64{hash.take(key).size}, key % 3 == 0 ? 0 : key);
  EXPECT_LT(own_bytes(), full / 16);
}

TEST_F(Tables, ASiteIsOneStackInOneCategory) {
  Catalog catalog(file_);
  ASSERT_TRUE(catalog.start(regions_));
  const u64 frames[] = {3, 2, 1};
  const Owner site = catalog.site(frames, 1);
  EXPECT_NE(catalog.site(frames, 2), site);
  EXPECT_NE(catalog.site(std::span(frames).subspan(1), 1), site);
  EXPECT_EQ(catalog.site(frames, 1), site);
  EXPECT_EQ(file_->stack_nodes.size, 1 + 3);
}

TEST_F(Tables, CategoriesBeyondTheLimitMergeAndSaySo) {
  Catalog catalog(file_);
  ASSERT_TRUE(catalog.start(regions_));
  const std::string long_name(500, 'x');
  EXPECT_EQ(catalog.category(CategoryKind::kTag, long_name), 1);
  EXPECT_EQ(catalog.category(CategoryKind::kTag, long_name), 1);
  for (u32 index = 2; index < kMaxCategories; ++index)
    ASSERT_EQ(catalog.category(CategoryKind::kTag, std::to_string(index)), index);
  EXPECT_EQ(file_->header.conditions, 0);
  EXPECT_EQ(catalog.category(CategoryKind::kTag, "one more"), 0);
  EXPECT_EQ(file_->header.conditions, kOwnersMerged);
}

TEST_F(Tables, ALongTimelineKeepsItsStartItsPeakAndAnEvenSpread) {
  Timeline timeline(file_, regions_);
  constexpr u64 kEnd = 10'000'000;
  for (u64 time = 0; time <= kEnd; time += 50)
    timeline.record({time, time == 1'234'550 ? 999 : random_() % 100, 0, 0}, {time + 10, 0, 0, 0});
  const auto samples = file_->timeline.used();
  EXPECT_EQ(samples.front().milliseconds, 0);
  EXPECT_EQ(std::ranges::max(samples, {}, &Sample::heap).milliseconds, 1'234'550);
  EXPECT_EQ(samples.back().milliseconds, kEnd + 10);
  for (usize at = 1; at < samples.size(); ++at)
    ASSERT_LT(samples[at].milliseconds - samples[at - 1].milliseconds, kEnd / 50);
}

TEST_F(Tables, ThinningKeepsTheLevelBetweenBursts) {
  Timeline timeline(file_, regions_);
  constexpr u64 kBursts = 40;
  constexpr u64 kPeriod = 100'000;
  for (u64 burst = 0; burst < kBursts; ++burst) {
    for (u64 time = burst * kPeriod; time < burst * kPeriod + 1000; time += 10)
      timeline.record({time, 1000 + random_() % 100, 0, 0}, {time + 10, burst, 0, 0});
  }
  const auto samples = file_->timeline.used();
  for (u64 burst = 0; burst < kBursts; ++burst) {
    const auto next = std::ranges::upper_bound(samples, burst * kPeriod + kPeriod / 2, {}, &Sample::milliseconds);
    EXPECT_EQ(next[-1].heap, burst);
  }
}

TEST_F(Tables, AReservationThatOpensPageByPageStaysTwoRegions) {
  constexpr uptr kBegin = 1024 * kPageSize;
  regions_.add({{kBegin, kBegin + 100 * kPageSize}, 7, RegionKind::kInaccessible});
  for (uptr page = 0; page < 60; ++page) regions_.open({kBegin + page * kPageSize, kBegin + (page + 1) * kPageSize});
  ASSERT_EQ(file_->regions.size, 2);
  EXPECT_EQ(regions_.find(kBegin)->range.size(), 60 * kPageSize);
  EXPECT_EQ(regions_.find(kBegin + 60 * kPageSize)->kind, RegionKind::kInaccessible);
  regions_.open({kBegin + 80 * kPageSize, kBegin + 90 * kPageSize});
  regions_.open({0, 2 * kBegin});
  ASSERT_EQ(file_->regions.size, 1);
  EXPECT_EQ(regions_.find(kBegin)->kind, RegionKind::kMapping);
  EXPECT_EQ(regions_.mapped_bytes(), 100 * kPageSize);
}

}  // namespace
}  // namespace omnisan::track
