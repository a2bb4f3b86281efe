// The first calls come from timer signals in several threads at once, which interrupt malloc, the loader and, later,
// the symbolizer itself.
//
// RUN: %native_cc -O1 -g %s -o %t %library
// RUN: timeout 120 %t
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omnisan/symbolize.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "Inputs/allocation_guard.h"

enum { kThreads = 4, kSignalsEach = 200 };

static __thread volatile int signals_handled;
static __thread timer_t timer;
static pthread_barrier_t all_started;
static _Atomic int threads_in_first_handler;

static void check(int condition, const char* complaint) {
  if (condition) return;
  fputs(complaint, stderr);
  _exit(1);
}

static void arm_timer(void) { timer_settime(timer, 0, &(struct itimerspec){.it_value = {.tv_nsec = 200000}}, NULL); }

static void count_work_frames(const struct omnisan_frame* frame, void* count) {
  *(int*)count += strcmp(frame->function, "work") == 0 && strstr(frame->file, "timer_signals.c") != NULL;
}

static void on_timer(int number) {
  if (signals_handled == 0) {
    for (++threads_in_first_handler; threads_in_first_handler < kThreads;) sched_yield();
  }
  ++allocation_is_forbidden;
  uintptr_t addresses[64];
  const size_t count = omnisan_unwind(NULL, addresses, 64);
  int work_frames = 0;
  for (size_t index = 0; index < count; ++index) {
    omnisan_symbolize_code(addresses[index] - 1, count_work_frames, &work_frames);
  }
  --allocation_is_forbidden;
  check(work_frames == 1, "the stack does not reach the thread's function\n");
  if (++signals_handled < kSignalsEach) arm_timer();
}

static void* work(void* unused) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM, ._sigev_un._tid = gettid()};
  check(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0, "no timer\n");
  pthread_barrier_wait(&all_started);  // starting a thread needs the loader's lock, which a handler may wait with
  arm_timer();
  while (signals_handled < kSignalsEach) {
    void* volatile block = malloc(50000);
    free(block);
    dlclose(dlopen("libc.so.6", RTLD_NOW));
    if (signals_handled < kSignalsEach / 2) continue;
    int work_frames = 0;
    omnisan_symbolize_code((uintptr_t)work, count_work_frames, &work_frames);
    check(work_frames == 1, "an interrupted call went wrong\n");
  }
  return NULL;
}

int main(void) {
  signal(SIGALRM, on_timer);
  pthread_barrier_init(&all_started, NULL, kThreads);
  pthread_t threads[kThreads];
  for (int index = 0; index < kThreads; ++index) pthread_create(&threads[index], NULL, work, NULL);
  for (int index = 0; index < kThreads; ++index) pthread_join(threads[index], NULL);
  return 0;
}
