// expect: data-race
// mentions: serve_request write_log
// Two unrelated counters, each unprotected in its own function, are raised by one helper.
#include <pthread.h>

long requests, log_lines;
static _Thread_local volatile int events;

__attribute__((noinline)) void raise_counter(long* counter) { ++*counter; }

void* serve_request(void* unused) {
  raise_counter(&requests);
  events += 1;
  return 0;
}

void* write_log(void* unused) {
  raise_counter(&log_lines);
  events += 2;
  return 0;
}

static void run_twice(void* (*job)(void*)) {
  pthread_t first, second;
  pthread_create(&first, 0, job, 0);
  pthread_create(&second, 0, job, 0);
  pthread_join(first, 0);
  pthread_join(second, 0);
}

int main(void) {
  run_twice(serve_request);
  run_twice(write_log);
  return 0;
}
