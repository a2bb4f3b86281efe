// expect: data-race
// mentions: written_after_call read_before_return beside_plain_function read_by_two
// library: prebuilt
// The library has atomics, but no chain through them orders any of these four pairs of accesses.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

void count_call(void);
int twice(int number);

#ifdef LIBRARY
static atomic_int calls;
void count_call(void) { ++calls; }
int twice(int number) { return 2 * number; }
#else
static atomic_int turn;
long written_after_call, read_before_return, beside_plain_function, read_by_two;
static volatile long sink;

static void give_turn(int next) { atomic_store_explicit(&turn, next, memory_order_relaxed); }
static void await_turn(int mine) {
  while (atomic_load_explicit(&turn, memory_order_relaxed) != mine) sched_yield();
}

static void* first(void* unused) {
  count_call();
  written_after_call = 1;
  give_turn(1);
  await_turn(2);
  read_before_return = 1;
  count_call();
  give_turn(3);
  await_turn(4);
  beside_plain_function = twice(1);
  sink = twice(2);
  give_turn(5);
  await_turn(6);
  (void)*(volatile long*)&read_by_two;
  count_call();
  give_turn(7);
  return unused;
}

static void* bystander(void* unused) {
  await_turn(7);
  (void)*(volatile long*)&read_by_two;
  give_turn(8);
  return unused;
}

int main(void) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, first, NULL);
  pthread_create(&threads[1], NULL, bystander, NULL);
  await_turn(1);
  count_call();
  long sum = written_after_call;
  give_turn(2);
  await_turn(3);
  sum += read_before_return;
  give_turn(4);
  await_turn(5);
  sum += twice(3);
  sum += beside_plain_function;
  give_turn(6);
  await_turn(8);
  count_call();
  read_by_two = sum;
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}
#endif
