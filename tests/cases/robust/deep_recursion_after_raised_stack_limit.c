// expect: clean
// Raises its own stack limit, as compilers do, and then has more local arrays alive than the old limit would allow.
#include <sys/resource.h>

static char* volatile seen;

static int descend(int depth) {
  char buffer[1 << 17];
  buffer[0] = 1;
  seen = buffer;
  return depth == 0 ? 0 : descend(depth - 1) + buffer[0];
}

int main(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = 100 << 20;
  return setrlimit(RLIMIT_STACK, &limit) == 0 && descend(600) != 600;
}
