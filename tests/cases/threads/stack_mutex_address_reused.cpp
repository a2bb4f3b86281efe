// expect: clean
// Two unrelated local mutexes happen to get the same stack address. One is taken
// before a global lock and the other after it, which is no cycle.
#include <mutex>

static std::mutex registry;
static volatile int work;

__attribute__((noinline)) static void nest(std::mutex& outer, std::mutex& inner) {
  std::lock_guard<std::mutex> a(outer);
  std::lock_guard<std::mutex> b(inner);
  work = work + 1;
}

__attribute__((noinline)) static void run_job(bool registry_first) {
  std::mutex local;  // its destructor makes no library call
  if (registry_first)
    nest(registry, local);
  else
    nest(local, registry);
}

int main() {
  run_job(true);
  run_job(false);
  return work == 2 ? 0 : 1;
}
