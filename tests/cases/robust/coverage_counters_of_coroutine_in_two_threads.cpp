// expect: clean
// flags: -std=c++20 --coverage
// Two threads each run a generator of their own, in a build that counts coverage.
#include <coroutine>
#include <thread>

struct Generator {
  struct promise_type {
    int value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

Generator numbers() {
  int all[4] = {1, 2, 3, 4};
  for (int number : all) co_yield number;
}

void add_up(int* sum) {
  Generator generator = numbers();
  for (generator.handle.resume(); !generator.handle.done(); generator.handle.resume())
    *sum += generator.handle.promise().value;
  generator.handle.destroy();
}

int main() {
  int first = 0, second = 0;
  std::thread other(add_up, &first);
  add_up(&second);
  other.join();
  return first + second != 20;
}
