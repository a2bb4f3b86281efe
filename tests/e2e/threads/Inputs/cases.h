// What the tests of this folder share: cases that are chosen by name, and turns that order nothing.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

// The turn is relaxed, and these programs have no fence, so waiting for it makes no happens-before edge.
static int turn;

static inline void pass_turn(int next) { __atomic_store_n(&turn, next, __ATOMIC_RELAXED); }

static inline void await_turn(int wanted) {
  while (__atomic_load_n(&turn, __ATOMIC_RELAXED) != wanted) sched_yield();
}

static inline void* call_routine(void* routine) {
  ((void (*)(void))routine)();
  return NULL;
}

static inline pthread_t start(void (*routine)(void)) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, call_routine, (void*)routine) == 0);
  return thread;
}

static inline void join(pthread_t thread) { REQUIRE(pthread_join(thread, NULL) == 0); }

static struct {
  const char* name;
  void (*run)(void);
} cases[64];
static int case_count;

#define CASE(case_name)                                            \
  static void case_name(void);                                     \
  __attribute__((constructor)) static void add_##case_name(void) { \
    cases[case_count].name = #case_name;                           \
    cases[case_count++].run = case_name;                           \
  }                                                                \
  __attribute__((noinline)) static void case_name(void)

// Runs each case whose name starts with the argument.
int main(int argc, char** argv) {
  int count = 0;
  for (int index = 0; index < case_count && argc == 2; index++) {
    if (strncmp(cases[index].name, argv[1], strlen(argv[1])) != 0) continue;
    fprintf(stderr, "case %s\n", cases[index].name);
    pass_turn(0);
    cases[index].run();
    count++;
  }
  REQUIRE(count > 0);
  return 0;
}
