// expect: clean
// library: prebuilt
// The library has no locked instruction. It only loads a flag, which the program released before it was first called.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

void event_wait(atomic_int* event);

#ifdef LIBRARY
void event_wait(atomic_int* event) {
  while (!atomic_load_explicit(event, memory_order_acquire)) sched_yield();
}
#else
static atomic_int early, late, turn;
static long answers[2];

static void* compute(void* unused) {
  answers[0] = 1;
  atomic_store_explicit(&early, 1, memory_order_release);
  atomic_store_explicit(&turn, 1, memory_order_relaxed);
  while (atomic_load_explicit(&turn, memory_order_relaxed) != 2) sched_yield();
  answers[1] = 2;
  atomic_store_explicit(&late, 1, memory_order_release);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, compute, NULL);
  while (atomic_load_explicit(&turn, memory_order_relaxed) != 1) sched_yield();
  event_wait(&early);
  long sum = answers[0];
  atomic_store_explicit(&turn, 2, memory_order_relaxed);
  event_wait(&late);
  sum += answers[1];
  pthread_join(thread, NULL);
  return sum != 3;
}
#endif
