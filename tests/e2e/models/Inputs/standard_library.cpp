// Correct and racy uses of the parts of the C++ library that are prebuilt.
#include <atomic>
#include <barrier>
#include <future>
#include <iostream>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "../../threads/Inputs/cases.h"

static int value;

// The second function runs when the first has ended, with nothing to order them.
template <typename First, typename Second>
static void one_after_the_other(First first, Second second) {
  std::thread other([&] {
    first();
    pass_turn(1);
  });
  await_turn(1);
  second();
  other.join();
}

template <typename Give, typename Take>
static void hand_over(Give give, Take take) {
  for (int delay = 0; delay < 200; delay += 10) {
    std::thread giver([&] {
      for (int round = 0; round < delay; ++round) std::this_thread::yield();
      ++value;
      give();
    });
    take();
    ++value;
    giver.join();
  }
}

CASE(clean_waits) {
  std::atomic<int> count{0};
  int seen = 0;
  hand_over([&] { ++count, count.notify_one(); }, [&] { count.wait(seen++); });
  std::counting_semaphore<> semaphore(0);
  hand_over([&] { semaphore.release(); }, [&] { semaphore.acquire(); });
  hand_over([&] { semaphore.release(); }, [&] { REQUIRE(semaphore.try_acquire_for(std::chrono::hours(1))); });
  std::barrier barrier(2, []() noexcept { ++value; });
  hand_over([&] { barrier.arrive_and_wait(); }, [&] { barrier.arrive_and_wait(); });
  std::latch latch(1);
  std::thread giver([&] { ++value, latch.count_down(); });
  latch.wait();
  ++value;
  giver.join();
}

struct Error {
  ~Error() { code = 0; }
  int code = 1;
};

CASE(clean_last_owner_of_exception) {
  std::exception_ptr first = std::make_exception_ptr(Error()), second = first;
  const auto look_at = [](std::exception_ptr& error) {
    try {
      std::rethrow_exception(std::exchange(error, nullptr));
    } catch (const Error& caught) {
      REQUIRE(caught.code == 1);
    }
  };
  one_after_the_other([&] { look_at(first); }, [&] { look_at(second); });
}

CASE(clean_last_owner_of_future) {
  std::shared_future<void> first = std::async(std::launch::deferred,
                                              [error = std::make_unique<Error>()] { ++error->code; }),
                           second = first;
  one_after_the_other([&] { std::exchange(first, {}).get(); }, [&] { second = {}; });
}

CASE(clean_last_owner_of_object) {
  auto owner = std::make_shared<Error>();
  std::weak_ptr<Error> watcher = owner;
  one_after_the_other([&] { REQUIRE(watcher.lock()->code == 1), watcher.reset(); }, [&] { owner.reset(); });
}

CASE(clean_streams) {
  one_after_the_other([] { std::cout << 1 << std::endl, std::cerr << "a\n"; },
                      [] { std::cout << "b" << std::endl, std::cerr << 'c' << '\n'; });
}

#ifdef __cpp_lib_atomic_shared_ptr
CASE(clean_atomic_shared_pointer) {
  std::atomic<std::shared_ptr<int>> current = std::make_shared<int>(1);
  std::shared_ptr<int> other;
  one_after_the_other([&] { REQUIRE(*current.load() == 1 && !current.compare_exchange_strong(other, nullptr)); },
                      [&] { current = std::make_shared<int>(2); });
}
#endif

static std::shared_mutex shared;

CASE(clean_reader_and_writer) {
  one_after_the_other([] { std::shared_lock{shared}, REQUIRE(value >= 0); }, [] { std::unique_lock{shared}, ++value; });
}

CASE(race_of_readers) {
  const auto count = [] { std::shared_lock{shared}, ++value; };
  one_after_the_other(count, count);
}

CASE(inversion_of_locks) {
  std::mutex plain;
  std::lock_guard{plain}, std::lock_guard{shared};
  std::lock_guard{shared}, std::lock_guard{plain};
}
