// expect: clean
// Two threads share one exception object. Its reference count lives in the
// prebuilt C++ library and orders the reader before the final destructor.
#include <atomic>
#include <exception>
#include <thread>

struct Failure {
  volatile int code;
  ~Failure() { code = 0; }
};

static std::atomic<bool> reader_done{false};
static int seen;

__attribute__((noinline)) static void inspect(std::exception_ptr* mine) {
  try {
    std::rethrow_exception(*mine);
  } catch (const Failure& failure) {
    seen = failure.code;
  }
  *mine = nullptr;
  reader_done.store(true, std::memory_order_relaxed);
}

int main() {
  std::exception_ptr first = std::make_exception_ptr(Failure{7});
  std::exception_ptr second = first;
  std::thread reader(inspect, &second);
  while (!reader_done.load(std::memory_order_relaxed)) std::this_thread::yield();
  first = nullptr;  // last owner: destroys and frees the object
  reader.join();
  return seen == 7 ? 0 : 1;
}
