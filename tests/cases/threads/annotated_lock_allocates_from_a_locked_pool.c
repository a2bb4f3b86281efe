// expect: clean
// The code of an annotated lock takes a node from a pool, whose own lock is hidden with the rest of that code. Another
// thread has given the node back before, and this thread uses it afterwards.
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>
#include <stdatomic.h>

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile long node_owner;
static atomic_int given_back;
static long own_lock;

static void set_owner(long owner) {
  pthread_mutex_lock(&pool_lock);
  node_owner = owner;
  pthread_mutex_unlock(&pool_lock);
}

static void* give_back(void* unused) {
  set_owner(0);
  atomic_store_explicit(&given_back, 1, memory_order_relaxed);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, give_back, NULL);
  while (!atomic_load_explicit(&given_back, memory_order_relaxed)) sched_yield();
  __tsan_mutex_pre_lock(&own_lock, 0);
  set_owner(1);
  __tsan_mutex_post_lock(&own_lock, 0, 0);
  const long owner = node_owner;
  __tsan_mutex_pre_unlock(&own_lock, 0);
  __tsan_mutex_post_unlock(&own_lock, 0);
  pthread_join(thread, NULL);
  return owner != 1;
}
