// Who holds which part of the address space. Thread-safe.
#pragma once

#include <optional>

#include "base/spin_lock.h"
#include "track/shared_file.h"

namespace omnisan::track {

class RegionTable {
 public:
  constexpr explicit RegionTable(const SharedFile& file) : file_(file) {}

  // Like the kernel, these cut away whatever held a part of the range before.
  void add(Region region);
  void remove(Range range);
  // What is inaccessible within `range` becomes an ordinary mapping.
  void open(Range range);

  std::optional<Region> find(uptr address);

  // In a child of fork, where only the thread with the stack at `survivor` goes on.
  void retire_stacks_except(uptr survivor);

  // Of the program's own mappings.
  usize mapped_bytes() const { return mapped_bytes_.load(std::memory_order_relaxed); }

  // Pages for the tracker's own use, counted as such. Null if the kernel refuses.
  void* map_own(usize size);
  void unmap_own(void* pages, usize size);

 private:
  void replace(Range range, const Region* replacement) OMNISAN_REQUIRES(lock_);

  const SharedFile& file_;
  SpinLock<LockRank::kRegions> lock_;
  std::atomic<usize> mapped_bytes_{0};
};

}  // namespace omnisan::track
