// expect: clean
// flags: -std=c++20
// A coroutine keeps locals across moves between threads. On each it makes 100,000
// symmetric transfers, tail calls that must not grow any stack, real or shadow.
#include <coroutine>
#include <cstdlib>
#include <thread>
#include <vector>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::abort(); }
  };
  std::coroutine_handle<> handle;
};

struct TransferToSelf : std::suspend_always {
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> self) { return self; }
};

__attribute__((noinline)) void add(long& sum, int amount) { sum += amount; }

static Task travel(long& result) {
  long sum = 0;
  int filled_late[4];
  std::vector<int> visited;
  for (int stop = 0; stop < 4; stop++) {
    filled_late[stop] = stop;
    visited.push_back(stop);
    for (int i = 0; i < 100000; i++) {
      add(sum, 1);
      co_await TransferToSelf{};
    }
    co_await std::suspend_always{};
  }
  for (int stop : visited) add(sum, filled_late[stop]);
  result = sum;
}

int main() {
  long result;
  std::coroutine_handle<> handle = travel(result).handle;
  while (!handle.done()) std::thread([handle] { handle.resume(); }).join();
  handle.destroy();
  return result == 400006 ? 0 : 1;
}
