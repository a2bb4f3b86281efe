// A run that does not end under some schedule is told as that, also if it has a finding.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc -O1 %s -o outlasted
// RUN: %status 66 omnisan explore --runs 2 -- ./outlasted 2>&1 | FileCheck %s
// CHECK: SUMMARY: OmniSanitizer: heap-use-after-free
// CHECK: this run has 1 new finding
// CHECK-NEXT: under this schedule the command did not end in {{[0-9]+}} s, and was sent SIGTERM
// CHECK: replay: omnisan replay
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t has_started;
static int is_ready;

static void* get_ready(void* unused) {
  sem_post(&has_started);
  pthread_mutex_lock(&mutex);
  is_ready = 1;
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void wait_for_the_end(const sigset_t* ending) {
  int* volatile number = malloc(sizeof *number);
  free(number);
  int received = 0;
  sigwait(ending, &received);
  *number = received;
}

int main(void) {
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &ending, NULL);
  sem_init(&has_started, 0, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, get_ready, NULL);
  sem_wait(&has_started);
  usleep(100000);
  pthread_mutex_lock(&mutex);
  const int was_ready = is_ready;
  pthread_mutex_unlock(&mutex);
  pthread_join(thread, NULL);
  if (!was_ready) wait_for_the_end(&ending);
  return 0;
}
