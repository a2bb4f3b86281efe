// Gives each category, module and call site its place in the file, once. Thread-safe. What finds no room gets the
// next coarser answer.
#pragma once

#include "track/region_table.h"

namespace omnisan::track {

class Catalog {
 public:
  constexpr explicit Catalog(const SharedFile& file) : file_(file) {}

  bool start(RegionTable& regions);

  u32 category(CategoryKind kind, std::string_view name);
  u32 module(std::string_view path, std::span<const u8> build_id);
  // `frames` has the innermost first. In detail mode only.
  Owner site(std::span<const u64> frames, u32 category);

 private:
  u32 find_category(CategoryKind kind, std::string_view name) const;

  const SharedFile& file_;
  SpinLock<LockRank::kCatalog> lock_;
  // The sites of one stack form a list: a node's tag is the first, and `next_site_` has the others.
  StackDepot depot_;
  Owner* next_site_ = nullptr;
};

}  // namespace omnisan::track
