// expect: clean
// 1,000 threads are alive at once, more than a small table of thread slots holds.
// They share a read-only value, neighbouring bytes, a barrier and a mutex.
#include <pthread.h>
#include <stdint.h>

enum { THREADS = 1000 };
static pthread_barrier_t everyone;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static unsigned char marks[THREADS];
static int step;
static long total;

static void* take_part(void* argument) {
  int self = (int)(intptr_t)argument;
  marks[self] = (unsigned char)step;
  pthread_barrier_wait(&everyone);
  int seen = marks[(self + 257) % THREADS] + step;
  pthread_barrier_wait(&everyone);
  marks[self] = 0;
  if (self == 0) step = 0;
  pthread_mutex_lock(&guard);
  total += seen;
  pthread_mutex_unlock(&guard);
  return 0;
}

int main(int argc, char** argv) {
  static pthread_t threads[THREADS];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 256 << 10);
  pthread_barrier_init(&everyone, 0, THREADS);
  step = argc;
  for (intptr_t i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], &small, take_part, (void*)i)) return 2;
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  pthread_barrier_destroy(&everyone);
  pthread_attr_destroy(&small);
  return total == 2L * argc * THREADS ? 0 : 1;
}
