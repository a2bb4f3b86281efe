// expect: clean
// flags: -lboost_context
// needs: libboost-context-dev
// settings: OMNISAN_OPTIONS=quarantine_size_mb=1
// Two fibers at a time throw through functions with large local arrays, and are destroyed while they are suspended.
#include <sys/resource.h>

#include <boost/context/fiber.hpp>

namespace context = boost::context;

static char* volatile seen;

[[gnu::noinline]] static void wait_and_throw(context::fiber& caller) {
  char buffer[3000];
  seen = buffer;
  caller = std::move(caller).resume();
  throw 1;
}

static context::fiber serve(context::fiber&& caller) {
  for (;;) {
    try {
      wait_and_throw(caller);
    } catch (int) {
      seen = nullptr;
    }
  }
}

static long peak_after(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    context::fiber first(std::allocator_arg, context::fixedsize_stack(32768), serve);
    context::fiber second(std::allocator_arg, context::fixedsize_stack(32768), serve);
    for (int turn = 0; turn < 2; ++turn) {
      first = std::move(first).resume();
      second = std::move(second).resume();
    }
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main() {
  const long early = peak_after(1000);
  return peak_after(2000) > early + 10L * 1024;
}
