// expect: data-race
// mentions: keeper start_keeper
// A thread outlives 70,000 others, and the report of its race still has its name and its place of creation.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int turn;
int shared;

static void* keep(void* unused) {
  pthread_setname_np(pthread_self(), "keeper");
  while (atomic_load_explicit(&turn, memory_order_relaxed) == 0) usleep(10000);
  shared = 1;
  return unused;
}

static void* nothing(void* unused) { return unused; }

__attribute__((noinline)) static void start_keeper(pthread_t* thread) { pthread_create(thread, NULL, keep, NULL); }

int main(void) {
  pthread_t first;
  start_keeper(&first);
  // Too large a stack fails quickly, and uses up a number all the same.
  pthread_attr_t huge;
  pthread_attr_init(&huge);
  pthread_attr_setstacksize(&huge, 1UL << 60);
  for (int round = 0; round < 70000; ++round) {
    pthread_t other;
    if (pthread_create(&other, round % 1000 == 0 ? NULL : &huge, nothing, NULL) == 0) pthread_join(other, NULL);
  }
  shared = 2;
  atomic_store_explicit(&turn, 1, memory_order_relaxed);
  pthread_join(first, NULL);
}
