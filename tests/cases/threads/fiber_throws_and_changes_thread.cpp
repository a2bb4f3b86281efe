// expect: clean
// A ucontext fiber on a mapped stack throws and catches, yields, and is resumed
// by a second thread. Afterwards its stack is mapped afresh as ordinary memory.
#include <sys/mman.h>
#include <ucontext.h>
#include <cstring>
#include <thread>

static ucontext_t fiber, host;
static volatile int caught;

__attribute__((noinline)) static void dive(int depth) {
  volatile char scratch[200];
  for (int i = 0; i < 200; i++) scratch[i] = char(depth);
  if (depth == 0) throw 1;
  dive(depth - 1);
  caught = scratch[depth];
}

static void fiber_main() {
  for (;;) {
    try {
      dive(6);
    } catch (int one) {
      caught = caught + one;
    }
    swapcontext(&fiber, &host);
  }
}

static void resume() { swapcontext(&host, &fiber); }

int main() {
  const size_t size = 512 * 1024;
  void* stack = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) return 2;
  getcontext(&fiber);
  fiber.uc_stack.ss_sp = stack;
  fiber.uc_stack.ss_size = size;
  fiber.uc_link = nullptr;
  makecontext(&fiber, fiber_main, 0);
  resume();
  std::thread(resume).join();
  // The fiber is never resumed again.
  if (mmap(stack, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != stack) return 3;
  std::memset(stack, 1, size);
  munmap(stack, size);
  return caught == 2 ? 0 : 1;
}
