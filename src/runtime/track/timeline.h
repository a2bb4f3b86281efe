// Memory over time, in a fixed number of samples. The tracker has no thread, so they are taken as the program
// allocates. Thread-safe.
#pragma once

#include "base/spin_lock.h"
#include "track/shared_file.h"

namespace omnisan::track {

class Timeline {
 public:
  constexpr explicit Timeline(const SharedFile& file) : file_(file) {}

  // Takes a sample unless the last is very recent.
  void tick(u64 heap, u64 mapped);
  void sample_now(u64 heap, u64 mapped);

  // When the table is full, neighbours merge into the larger of the two, so that a peak stays in the picture.
  void record(const Sample& sample);

 private:
  static constexpr u64 kTickMilliseconds = 10;

  u64 milliseconds() const;

  const SharedFile& file_;
  SpinLock<LockRank::kTimeline> lock_;
  std::atomic<u64> next_tick_{0};
  u64 interval_ = kTickMilliseconds;
};

}  // namespace omnisan::track
