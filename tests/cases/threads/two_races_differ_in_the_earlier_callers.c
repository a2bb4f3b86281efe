// expect: data-race
// mentions: count_hit count_miss
// One loop reads two counters, each of which another thread has raised through the same small function.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

long hits, misses;
long* volatile counters[] = {&hits, &misses, NULL};
atomic_int done;

__attribute__((noinline)) void raise_by(long* counter, long step) { *counter += step; }
__attribute__((noinline)) int count_hit(void) { return raise_by(&hits, 1), 1; }
__attribute__((noinline)) int count_miss(void) { return raise_by(&misses, 1), 1; }

static void* work(void* unused) {
  atomic_store_explicit(&done, count_hit() + count_miss(), memory_order_relaxed);
  return unused;
}

int main(void) {
  pthread_t worker;
  pthread_create(&worker, NULL, work, NULL);
  while (!atomic_load_explicit(&done, memory_order_relaxed)) sched_yield();
  long total = 0;
#pragma clang loop unroll(disable)
  for (int index = 0; counters[index] != NULL; ++index) total += *counters[index];
  pthread_join(worker, NULL);
  printf("%ld\n", total);
}
