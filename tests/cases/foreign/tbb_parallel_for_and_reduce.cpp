// expect: clean
// flags: -std=c++17 -ltbb
// Prebuilt TBB runs loop bodies on its own threads and recycles its task memory.
// Each round's reduction reads what other threads wrote in the loop before it.
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <tbb/task_arena.h>
#include <functional>
#include <thread>
#include <vector>

using Range = tbb::blocked_range<size_t>;

static long fill_and_sum(std::vector<long>& values, long step) {
  tbb::parallel_for(Range(0, values.size(), 500), [&](const Range& part) {
    for (size_t i = part.begin(); i != part.end(); i++) values[i] = step;
    if (part.begin() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));  // Lets workers steal.
  });
  auto add_part = [&](const Range& part, long sum) {
    for (size_t i = part.begin(); i != part.end(); i++) sum += values[values.size() - 1 - i];
    if (part.begin() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return sum;
  };
  return tbb::parallel_reduce(Range(0, values.size(), 500), 0L, add_part, std::plus<long>());
}

int main() {
  tbb::global_control four_threads(tbb::global_control::max_allowed_parallelism, 4);
  tbb::task_arena arena(4);
  std::vector<long> values(20000);
  for (long step = 1; step <= 20; step++)
    if (arena.execute([&] { return fill_and_sum(values, step); }) != step * 20000) return 1;
  return 0;
}
