// TBB's tasks stay ordered when one throws, and a race in a loop is found.
// RUN: %cxx -O0 %s -ltbb -o %t && %t
// RUN: %status 66 %t race 2>&1 | FileCheck %s
// CHECK: SUMMARY: OmniSanitizer: data-race {{.*}} in store_unguarded
#include <sched.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

static int cells[2];
static int unguarded;

static void store_unguarded(int value) { unguarded = value; }

static void run_loops(bool races) {
  for (int round = 0; round < 20; ++round) {
    std::atomic<int> arrivals{0};
    try {
      tbb::parallel_for(0, 2, [&](int index) {
        // So that two threads take part.
        arrivals.fetch_add(1, std::memory_order_relaxed);
        while (arrivals.load(std::memory_order_relaxed) < 2) sched_yield();
        if (races) store_unguarded(index);
        ++cells[(index + round) % 2];
        if (round % 4 == index) throw 1;
      });
    } catch (int thrown) {
      unguarded = thrown;
    }
    std::swap(cells[0], cells[1]);
  }
}

int main(int count, char**) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 3);
  tbb::task_arena(3).execute([&] { run_loops(count > 1); });
  return cells[0] + cells[1] == 40 ? 0 : 1;
}
