// expect: clean
// flags: -O2
// Each operation goes on to the next through a table, on a thread with a small stack. One of them has a local array.
#include <pthread.h>
#include <stdio.h>

typedef long Operation(long left, long sum);
extern Operation* volatile operations[3];

static long next(long left, long sum) { return left == 0 ? sum : operations[left % 3](left - 1, sum); }

static long add_one(long left, long sum) { return next(left, sum + 1); }
static long add_two(long left, long sum) { return next(left, sum + 2); }

static long add_looked_up(long left, long sum) {
  volatile long table[4] = {3, 3, 3, 3};
  return next(left, sum + table[left % 4]);
}

Operation* volatile operations[3] = {add_one, add_two, add_looked_up};

static void* run(void* sum) {
  *(long*)sum = next(3000000, 0);
  return NULL;
}

int main(void) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 16);
  pthread_t thread;
  long sum = 0;
  pthread_create(&thread, &small, run, &sum);
  pthread_join(thread, NULL);
  return sum != 6000000;
}
