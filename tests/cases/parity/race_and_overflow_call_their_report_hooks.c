// expect: data-race undefined-behavior
// flags: -fsanitize=undefined
// mentions: race-hook-ran undefined-hook-ran
// The program defines the report hooks that GoogleTest's manual recommends, then races and overflows an int.
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

static volatile int shared, one = 1;

void __tsan_on_report(void) { write(2, "race-hook-ran\n", 14); }
void __ubsan_on_report(void) { write(2, "undefined-hook-ran\n", 19); }

static void* store(void* unused) {
  shared = 1;
  return 0;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, store, 0);
  shared = 2;
  pthread_join(thread, 0);
  shared = INT_MAX + one;
  return 0;
}
