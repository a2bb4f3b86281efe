// Memory over time, in a fixed number of samples. Thread-safe.
//
// The tracker has no thread, so time is cut into windows as the program works. A change opens a window unless one is
// open, and `Header::latest` then follows its highest levels. Nothing changes between the end of a window and the
// opening of the next, so the levels found at an opening are those that the window before it left behind.
#pragma once

#include "base/function_ref.h"
#include "base/spin_lock.h"
#include "track/region_table.h"

namespace omnisan::track {

class Timeline {
 public:
  constexpr Timeline(const SharedFile& file, const RegionTable& regions) : file_(file), regions_(regions) {}

  // Each change of the heap's published level or of the mapped bytes is made through this.
  void follow(FunctionRef<void()> change);
  // At the start and the end of the process.
  void open_window_now();

  // Stores a window. When the table is full, windows that are close in time merge, and keep the highest levels and the
  // last: a peak stays in the picture, and so does the fall behind it.
  void record(const Sample& highest, const Sample& last);

 private:
  u64 milliseconds() const;
  u64 heap_bytes() const;
  void open_window() OMNISAN_REQUIRES(lock_);
  bool merge_into(Sample* window, const Sample& highest, const Sample& last) const;
  void thin_out();

  const SharedFile& file_;
  const RegionTable& regions_;
  SpinLock<LockRank::kTimeline> lock_;
  std::atomic<u64> window_end_{0};  // zero before the first
  u64 interval_ = kWindowMilliseconds;
};

}  // namespace omnisan::track
