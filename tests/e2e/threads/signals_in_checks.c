// A handler can interrupt the checks of loads and the taking of frames anywhere, use both itself, and unwind.
// RUN: %cc -O2 %s -o %t
// RUN: %t
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>

enum { kThreads = 2, kSignals = 3000, kWords = 300, kMostFrames = 128 };

static volatile long* table;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int signals;
static _Thread_local void* outermost;

__attribute__((noinline)) long load(const volatile long* place) { return *place; }

__attribute__((noinline)) long sum_up_to(long last) {
  const long own = last;
  return last > 0 ? sum_up_to(last - 1) + load(&own) : load(&table[3]);
}

static void* outermost_frame(void) {
  void* frames[kMostFrames];
  return frames[backtrace(frames, kMostFrames) - 1];
}

static void handle(int number) {
  if (number != SIGALRM || outermost_frame() != outermost || sum_up_to(20) != 210) abort();
  atomic_fetch_add_explicit(&signals, 1, memory_order_relaxed);
}

static void mask_alarms(int how) {
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  pthread_sigmask(how, &alarms, NULL);
}

static void* read_in_new_epochs(void* unused) {
  outermost = outermost_frame();
  mask_alarms(SIG_UNBLOCK);
  for (long round = 0; atomic_load_explicit(&signals, memory_order_relaxed) < kSignals; ++round) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    for (int index = 0; index < kWords; ++index) (void)(table[index] + ((volatile char*)table)[index * 5]);
    const long last = round % 30;
    if (sum_up_to(last) != last * (last + 1) / 2) abort();
  }
  mask_alarms(SIG_BLOCK);
  return unused;
}

int main(void) {
  table = calloc(kWords, sizeof(long));
  outermost_frame();  // loads the unwinder
  signal(SIGALRM, handle);
  mask_alarms(SIG_BLOCK);
  pthread_t threads[kThreads];
  for (int index = 0; index < kThreads; ++index) pthread_create(&threads[index], NULL, read_in_new_epochs, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
  for (int index = 0; index < kThreads; ++index) pthread_join(threads[index], NULL);
  return 0;
}
