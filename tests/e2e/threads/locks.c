// Lock order, misuse and deadlock.
// RUN: %cc -O1 -D_GNU_SOURCE %s -o %t
// RUN: %t clean
// RUN: %status 66 %t order 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: env OMNISAN_OPTIONS=detect_lock_order=0 %t order
// RUN: %status 66 %t misuse 2>&1 | FileCheck %s --check-prefix=MISUSE
// RUN: env OMNISAN_OPTIONS=detect_mutex_misuse=0 %t misuse
// RUN: %status 66 %t stuck_on_itself 2>&1 | FileCheck %s --check-prefix=ITSELF
// RUN: %status 66 %t stuck_in_a_ring 2>&1 | FileCheck %s --check-prefix=RING
// RUN: %status 66 %t stuck_in_a_join 2>&1 | FileCheck %s --check-prefix=JOIN
// RUN: %status 66 %t stuck_on_the_dead 2>&1 | FileCheck %s --check-prefix=DEAD
#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "Inputs/cases.h"

enum { MANY = 1000 };
static pthread_mutex_t* m;
static pthread_rwlock_t* rw;

#define lock pthread_mutex_lock
#define unlock pthread_mutex_unlock
#define NEST(outer, inner) (lock(outer), lock(inner), unlock(inner), unlock(outer))
#define NEST_RW(take_outer, outer, take_inner, inner)                                                    \
  (pthread_rwlock_##take_outer(outer), pthread_rwlock_##take_inner(inner), pthread_rwlock_unlock(inner), \
   pthread_rwlock_unlock(outer))

static void new_locks(void) {
  free(m);
  free(rw);
  m = calloc(MANY, sizeof *m);
  rw = calloc(2, sizeof *rw);
}

CASE(clean_behind_a_gate) {
  new_locks();
  lock(m);
  NEST(m + 1, m + 2);
  NEST(m + 2, m + 1);
  unlock(m);
}

CASE(clean_closed_by_a_try) {
  new_locks();
  NEST(m, m + 1);
  lock(m + 1);
  REQUIRE(pthread_mutex_trylock(m) == 0);
  unlock(m);
  unlock(m + 1);
}

CASE(clean_readers) {
  new_locks();
  NEST_RW(rdlock, rw, rdlock, rw + 1);
  NEST_RW(wrlock, rw + 1, rdlock, rw);
}

CASE(clean_another_life) {
  new_locks();
  NEST(m, m + 1);
  m[1] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  NEST(m + 1, m);
  pthread_mutex_destroy(m + 1);
  pthread_mutex_init(m + 1, NULL);
  NEST(m, m + 1);
}

CASE(clean_through_a_freed_lock) {
  new_locks();
  pthread_mutex_t* passing = calloc(1, sizeof *passing);
  NEST(m, passing);
  NEST(passing, m + 1);
  free(passing);
  NEST(m + 1, m);
}

CASE(clean_defined_errors) {
  pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                  checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  REQUIRE(unlock(&checking) == EPERM && unlock(&recursive) == EPERM);
  lock(&recursive);
  lock(&checking);
  REQUIRE(lock(&recursive) == 0 && lock(&checking) == EDEADLK);
  REQUIRE(unlock(&recursive) == 0 && unlock(&checking) == 0 && unlock(&recursive) == 0);
}

static void hold_for_a_while(void) {
  lock(m + 1);
  pass_turn(1);
  usleep(800000);
  unlock(m + 1);
}

CASE(clean_long_wait) {
  new_locks();
  pthread_t holder = start(hold_for_a_while);
  await_turn(1);
  NEST(m, m + 1);
  join(holder);
}

CASE(clean_child_waits_for_its_parent) {
  pthread_mutex_t* shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutex_init(shared, &kind);
  lock(shared);
  if (fork() == 0) _exit(lock(shared));
  usleep(700000);
  unlock(shared);
  int status;
  REQUIRE(wait(&status) > 0 && status == 0);
}

// ORDER-LABEL: case order_of_three
// ORDER: ERROR: OmniSanitizer: lock-order-inversion
// ORDER: locks.c:[[#@LINE+10]]
// ORDER: While that was held
// ORDER: locks.c:[[#@LINE+8]]
// ORDER-COUNT-2: locks.c:[[#@LINE+5]]
// ORDER-COUNT-2: locks.c:[[#@LINE+5]]
// ORDER: SUMMARY
CASE(order_of_three) {
  new_locks();
  NEST(m + 2, m);
  NEST(m, m + 1);
  NEST(m + 1, m + 2);
}

// ORDER-LABEL: case order_once_without_the_gate
// ORDER: lock-order-inversion
CASE(order_once_without_the_gate) {
  clean_behind_a_gate();
  NEST(m + 2, m + 1);
}

// ORDER-LABEL: case order_behind_a_shared_gate
// ORDER: lock-order-inversion
CASE(order_behind_a_shared_gate) {
  new_locks();
  pthread_rwlock_rdlock(rw);
  NEST(m, m + 1);
  NEST(m + 1, m);
  pthread_rwlock_unlock(rw);
}

// ORDER-LABEL: case order_of_readers_and_writers
// ORDER: lock-order-inversion
CASE(order_of_readers_and_writers) {
  new_locks();
  NEST_RW(rdlock, rw, wrlock, rw + 1);
  NEST_RW(rdlock, rw + 1, wrlock, rw);
}

// ORDER-LABEL: case order_across_many_holds
// ORDER: lock-order-inversion
CASE(order_across_many_holds) {
  new_locks();
  for (int index = 0; index < MANY; index++) lock(m + index);
  for (int index = 0; index < MANY; index++) unlock(m + index);
  NEST(m + 700, m + 660);
}

static void unlock_first(void) { unlock(m); }

// MISUSE-LABEL: case misuse_by_a_stranger
// MISUSE: ERROR: OmniSanitizer: mutex-misuse
// MISUSE: another thread holds was unlocked, in thread T1
// MISUSE: was taken by main thread
// MISUSE: in misuse_by_a_stranger
CASE(misuse_by_a_stranger) {
  new_locks();
  lock(m);
  join(start(unlock_first));
}

// MISUSE: not held was unlocked
// MISUSE: destroyed while it was held
// MISUSE: locked after it had been destroyed
// MISUSE: taken again by its writer
CASE(misuse_alone) {
  new_locks();
  unlock(m);
  lock(m + 1);
  pthread_mutex_destroy(m + 1);
  unlock(m + 1);
  pthread_mutex_destroy(m + 2);
  lock(m + 2);
  pthread_rwlock_wrlock(rw);
  pthread_rwlock_wrlock(rw);
}

// ITSELF: mutex-misuse
// ITSELF: taken again by its holder
// ITSELF: locks.c:[[#@LINE+6]]
// ITSELF: was taken by main thread
// ITSELF: locks.c:[[#@LINE+3]]
CASE(stuck_on_itself) {
  new_locks();
  lock(m);
  lock(m);
}

static pthread_barrier_t all_hold;

static void read_then_lock(void) {
  pthread_rwlock_rdlock(rw);
  pthread_barrier_wait(&all_hold);
  lock(m);
}

static void lock_then_write(void) {
  lock(m + 1);
  pthread_barrier_wait(&all_hold);
  pthread_rwlock_wrlock(rw);
}

// RING: ERROR: OmniSanitizer: deadlock
// RING-DAG: held by main thread T0, is waited for by thread T1
// RING-DAG: held by thread T1, is waited for by thread T2
// RING-DAG: held by thread T2, is waited for by main thread T0
CASE(stuck_in_a_ring) {
  new_locks();
  pthread_barrier_init(&all_hold, NULL, 3);
  start(read_then_lock);
  start(lock_then_write);
  lock(m);
  pthread_barrier_wait(&all_hold);
  lock(m + 1);
}

static void lock_first(void) { lock(m); }

// JOIN: ERROR: OmniSanitizer: deadlock
// JOIN-DAG: The end of thread T1 is waited for by main thread T0
// JOIN-DAG: held by main thread T0, is waited for by thread T1
CASE(stuck_in_a_join) {
  new_locks();
  lock(m);
  join(start(lock_first));
}

// DEAD: ERROR: OmniSanitizer: deadlock
// DEAD: in lock_first
// DEAD: has ended without unlocking it
CASE(stuck_on_the_dead) {
  new_locks();
  join(start(lock_first));
  lock(m);
}
