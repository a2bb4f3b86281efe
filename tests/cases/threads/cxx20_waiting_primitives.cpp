// expect: clean
// flags: -std=c++20
// Each plain variable is ordered by exactly one facility: shared_future, call_once,
// a static local, a semaphore, a barrier, a latch, atomic wait or a stop token.
#include <atomic>
#include <barrier>
#include <cstdlib>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore>
#include <thread>
#include <vector>

constexpr int workers = 3, phases = 20;
static int by_future, by_once, by_semaphore, by_barrier[workers], phase_sum, by_latch[workers], by_wait, by_stop;
static std::once_flag once;
static std::counting_semaphore<workers> turn(1);
static std::barrier phase_end(workers, []() noexcept {
  for (int part : by_barrier) phase_sum += part;
});
static std::latch arrived(workers);
static std::atomic<int> gate;

static void require(bool holds) {
  if (!holds) std::abort();
}

static const std::vector<int>& table() {
  static const std::vector<int> built = (std::this_thread::sleep_for(std::chrono::milliseconds(5)), std::vector(9, 4));
  return built;
}

static void work(std::stop_token stop, int self, std::shared_future<int> start) {
  require(start.get() == 1 && by_future == 2);
  std::call_once(once, [] { by_once = 3; });
  require(by_once == 3 && table()[8] == 4);
  turn.acquire();
  by_semaphore++;
  turn.release();
  for (int phase = 1; phase <= phases; phase++) {
    by_barrier[self] = 1;
    phase_end.arrive_and_wait();
    require(phase_sum == phase * workers);
  }
  by_latch[self] = 5;
  arrived.count_down();
  gate.wait(0, std::memory_order_acquire);
  require(by_wait == 6);
  while (!stop.stop_requested()) std::this_thread::yield();
  require(by_stop == 7);
}

int main() {
  std::promise<int> promise;
  std::shared_future<int> start = promise.get_future();
  std::jthread threads[workers];
  for (int i = 0; i < workers; i++) threads[i] = std::jthread(work, i, start);
  by_future = 2;
  promise.set_value(1);
  arrived.wait();
  for (int mark : by_latch) require(mark == 5);
  by_wait = 6;
  gate.store(1, std::memory_order_release);
  gate.notify_all();
  by_stop = 7;
  return by_semaphore == workers ? 0 : 1;
}
