// expect: clean
// A handler publishes a value while the code that it interrupts has asked for its own atomics to be ignored.
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

void AnnotateIgnoreSyncBegin(const char* file, int line);
void AnnotateIgnoreSyncEnd(const char* file, int line);

static int value;
static atomic_int ready;

static void publish(int number) {
  value = number;
  ready = 1;
}

static void* work(void* nothing) {
  AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
  raise(SIGUSR1);
  AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
  return nothing;
}

int main(void) {
  signal(SIGUSR1, publish);
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  while (!ready) sched_yield();
  const int seen = *(volatile int*)&value;
  pthread_join(thread, NULL);
  return seen != SIGUSR1;
}
