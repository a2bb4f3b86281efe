// expect: stack-use-after-return
// mentions: install_handler read_step
// A stored callback captures a local by reference and is run after the function
// that owned the local has returned.
#include <functional>

static std::function<void()> on_change;
static volatile int sink;

__attribute__((noinline)) void read_step(const volatile int& step) { sink = step; }

__attribute__((noinline)) void install_handler(int base) {
  volatile int step = base * 2;
  on_change = [&] { read_step(step); };
}

int main(int argc, char**) {
  install_handler(argc);
  on_change();
  return 0;
}
