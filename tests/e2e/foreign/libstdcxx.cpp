// Counts and flags that the prebuilt C++ library keeps order threads, and its lists are checked.
// RUN: %native_cxx -O2 -c %S/Inputs/owner.cpp -o %t.o && %cxx -O0 -c %s -o %t.main.o
// RUN: %cxx %t.main.o %t.o -o %t && %t
// RUN: %cxx %t.main.o %t.o -static-libstdc++ -o %t && %t
// RUN: %status 66 %t list 2>&1 | FileCheck %s
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}} in insert_before_erased
#include <future>
#include <list>

void drop(std::shared_ptr<void>& owner);

struct Payload {
  ~Payload() { value = 0; }
  volatile int value = 1;
};

// Runs `second` after `first` on another thread, with nothing of its own to order them.
template <typename First, typename Second>
static void one_after_other(First first, Second second) {
  std::atomic<bool> done{false};
  std::thread other([&] {
    first();
    done.store(true, std::memory_order_relaxed);
  });
  while (!done.load(std::memory_order_relaxed)) std::this_thread::yield();
  second();
  other.join();
}

static void last_owner_is_a_handler() {
  std::atomic<bool> done{false};
  std::thread other;
  try {
    throw Payload{};
  } catch (const Payload& payload) {
    other = std::thread([&, shared = std::current_exception()]() mutable {
      if (payload.value == 1) shared = nullptr;
      done.store(true, std::memory_order_relaxed);
    });
    while (!done.load(std::memory_order_relaxed)) std::this_thread::yield();
  }
  other.join();
}

static void last_owner_is_foreign() {
  auto typed = std::make_shared<Payload>();
  std::shared_ptr<void> last = typed;
  one_after_other([&] { typed->value = 2, typed.reset(); }, [&] { drop(last); });
}

static void ready_at_thread_exit() {
  static int written_later;
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  std::thread other([&] {
    promise.set_value_at_thread_exit(1);
    written_later = 1;
  });
  const int value = future.get();
  written_later += value;
  other.join();
}

static void static_initializer() {
  const auto use = [] {
    static const std::string text(40, 'x');
    if (text[39] != 'x') std::abort();
  };
  one_after_other(use, use);
}

static void insert_before_erased() {
  std::list<int> numbers{1, 2};
  const auto second = std::next(numbers.begin());
  numbers.erase(second);
  numbers.insert(second, 3);
  _Exit(0);
}

int main(int count, char**) {
  if (count > 1) insert_before_erased();
  last_owner_is_a_handler();
  last_owner_is_foreign();
  ready_at_thread_exit();
  static_initializer();
}
