// expect: clean
// library: prebuilt-object
// The order leads through a mutex, a library's atomic and a join, and neither end of it calls the library.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

void baton_pass(void);
void baton_take(void);

#ifdef LIBRARY
static atomic_int baton;
void baton_pass(void) { atomic_fetch_add(&baton, 1); }
void baton_take(void) {
  while (atomic_exchange(&baton, 0) == 0) sched_yield();
}
#else
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int is_written;
static long answer;

static void* write_answer(void* unused) {
  answer = 42;
  pthread_mutex_lock(&mutex);
  is_written = 1;
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void* pass(void* unused) {
  for (int seen = 0; !seen; sched_yield()) {
    pthread_mutex_lock(&mutex);
    seen = is_written;
    pthread_mutex_unlock(&mutex);
  }
  baton_pass();
  return unused;
}

static void* take(void* unused) {
  baton_take();
  return unused;
}

int main(void) {
  pthread_t writer, passer, taker;
  pthread_create(&writer, NULL, write_answer, NULL);
  pthread_create(&passer, NULL, pass, NULL);
  pthread_create(&taker, NULL, take, NULL);
  pthread_join(taker, NULL);
  const long got = answer;
  pthread_join(passer, NULL);
  pthread_join(writer, NULL);
  return got != 42;
}
#endif
