// expect: data-race
// mentions: set_mode read_mode
// A thread writes a setting and then does millions of unrelated accesses before
// another thread reads it. The report must still name the old write.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static volatile int mode;
static volatile long scratch[512];
static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
static atomic_int step;

__attribute__((noinline)) static void set_mode(void) { mode = 3; }
__attribute__((noinline)) static int read_mode(void) { return mode; }
__attribute__((noinline)) static void touch(int i) { scratch[i] += i; }

static void* busy(void* unused) {
  set_mode();
  for (int round = 0; round < 6000; round++) {
    pthread_mutex_lock(&own);  // no other thread ever takes this lock
    for (int i = 0; i < 512; i++) touch(i);
    pthread_mutex_unlock(&own);
  }
  atomic_store_explicit(&step, 1, memory_order_relaxed);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, busy, 0);
  while (!atomic_load_explicit(&step, memory_order_relaxed)) usleep(1000);
  volatile int seen = read_mode();
  (void)seen;
  pthread_join(thread, 0);
  return 0;
}
