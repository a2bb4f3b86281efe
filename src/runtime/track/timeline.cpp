#include "track/timeline.h"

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

const Sample& larger(const Sample& first, const Sample& second) {
  return first.heap + first.mapped > second.heap + second.mapped ? first : second;
}

}  // namespace

u64 Timeline::milliseconds() const {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * u64{1000} + now.tv_nsec / 1'000'000 - file_->header.began_clock_ms;
}

void Timeline::tick(u64 heap, u64 mapped) {
  if (milliseconds() >= next_tick_.load(std::memory_order_relaxed)) sample_now(heap, mapped);
}

void Timeline::sample_now(u64 heap, u64 mapped) {
  if (!lock_.try_lock()) return;
  const u64 now = milliseconds();
  next_tick_.store(now + kTickMilliseconds, std::memory_order_relaxed);
  record({now, heap, mapped, resident_bytes()});
  lock_.unlock();
}

void Timeline::record(const Sample& sample) {
  file_->header.latest = sample;
  auto& table = file_->timeline;
  if (table.size > 1 && sample.milliseconds / interval_ == table.used().back().milliseconds / interval_) {
    table.used().back() = larger(table.used().back(), sample);
    return;
  }
  if (table.size == table.capacity()) {
    for (u32 at = 1; at < table.size / 2; ++at) table.items[at] = larger(table.items[2 * at], table.items[2 * at + 1]);
    table.size /= 2;
    interval_ *= 2;
  }
  SharedFile::append(table, [&](Sample& fresh) { fresh = sample; });
}

}  // namespace omnisan::track
