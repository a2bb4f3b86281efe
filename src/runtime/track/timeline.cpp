#include "track/timeline.h"

#include <algorithm>
#include <charconv>
#include <ctime>

#include "base/text.h"

namespace omnisan::track {
namespace {

u64 resident_bytes() {
  FixedText<128> status;
  read_file("/proc/thread-self/statm", status);
  std::string_view fields = status.view();
  take_until(fields, " ");
  u64 pages = 0;
  std::from_chars(fields.data(), fields.data() + fields.size(), pages);
  return pages * kPageSize;
}

void raise_to(u64& highest, u64 level) {
  const std::atomic_ref shared(highest);
  u64 known = shared.load(std::memory_order_relaxed);
  while (level > known && !shared.compare_exchange_weak(known, level, std::memory_order_relaxed)) continue;
}

}  // namespace

u64 Timeline::milliseconds() const {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * u64{1000} + now.tv_nsec / 1'000'000 - file_->header.began_clock_ms;
}

u64 Timeline::heap_bytes() const {
  return std::max<i64>(0, std::atomic_ref(file_->header.heap.published).load(std::memory_order_relaxed));
}

void Timeline::follow(FunctionRef<void()> change) {
  if (const u64 now = milliseconds(); now >= window_end_.load(std::memory_order_acquire)) {
    // The other threads wait here, or their changes would be taken for older than they are.
    const Locked locked(lock_);
    if (now >= window_end_.load(std::memory_order_relaxed)) open_window();
  }
  change();
  raise_to(file_->header.latest.heap, heap_bytes());
  raise_to(file_->header.latest.mapped, regions_.mapped_bytes());
}

void Timeline::open_window_now() {
  const Locked locked(lock_);
  open_window();
}

void Timeline::open_window() {
  const Sample now{milliseconds(), heap_bytes(), regions_.mapped_bytes(), resident_bytes()};
  Sample& latest = file_->header.latest;
  const auto replace = [](u64& field, u64 value) { return std::atomic_ref(field).exchange(value); };
  const Sample highest{replace(latest.milliseconds, now.milliseconds), replace(latest.heap, now.heap),
                       replace(latest.mapped, now.mapped), replace(latest.resident, now.resident)};
  if (const u64 end = window_end_.load(std::memory_order_relaxed); end != 0)
    record(highest, {std::min(end, now.milliseconds), now.heap, now.mapped, now.resident});
  window_end_.store(now.milliseconds + kWindowMilliseconds, std::memory_order_release);
}

// The first window stays alone, so that the picture starts where the process did.
bool Timeline::merge_into(Sample* window, const Sample& highest, const Sample& last) const {
  Sample& top = window[0];
  if (window == file_->timeline.items || top.milliseconds / interval_ != highest.milliseconds / interval_) return false;
  top = {highest.heap + highest.mapped > top.heap + top.mapped ? highest.milliseconds : top.milliseconds,
         std::max(top.heap, highest.heap), std::max(top.mapped, highest.mapped),
         std::max({top.resident, window[1].resident, highest.resident})};
  window[1] = last;
  return true;
}

void Timeline::thin_out() {
  auto& table = file_->timeline;
  interval_ *= 2;
  u32 kept = 2;
  for (u32 at = 2; at < table.size; at += 2) {
    if (merge_into(&table.items[kept - 2], table.items[at], table.items[at + 1])) continue;
    table.items[kept++] = table.items[at];
    table.items[kept++] = table.items[at + 1];
  }
  table.size = kept;
}

void Timeline::record(const Sample& highest, const Sample& last) {
  auto& table = file_->timeline;
  while (table.size == 0 || !merge_into(&table.items[table.size - 2], highest, last)) {
    if (table.size == table.capacity()) {
      thin_out();
      continue;
    }
    if (!SharedFile::make_room(table, 2)) return;
    for (const Sample& sample : {highest, last}) SharedFile::append(table, [&](Sample& fresh) { fresh = sample; });
    return;
  }
}

}  // namespace omnisan::track
