// <sanitizer/tsan_interface.h> and the Annotate functions.
// RUN: %cc -O1 %s -o %t
// RUN: %t clean
// RUN: %status 66 %t wrong 2>&1 | FileCheck %s
#include <sanitizer/tsan_interface.h>

#include "Inputs/cases.h"

void AnnotateHappensBefore(const char*, int, volatile void*);
void AnnotateHappensAfter(const char*, int, volatile void*);
void AnnotateIgnoreWritesBegin(const char*, int);
void AnnotateIgnoreWritesEnd(const char*, int);
void AnnotateBenignRaceSized(const char*, int, volatile void*, size_t, const char*);

static volatile int data, pair[2];
static volatile int own_locks[2];
static int* block;
static void* fiber;

// Runs `first` on another thread and then `second` on this one, with no order between them.
static void (*pending)(void);
static void run_pending(void) {
  pending();
  pass_turn(1);
}
static void one_after_the_other(void (*first)(void), void (*second)(void)) {
  pending = first;
  pthread_t other = start(run_pending);
  await_turn(1);
  second();
  join(other);
}

static void through_a_number(void) {
  __tsan_acquire((void*)-1);
  data++;
  __tsan_release((void*)-1);
}
CASE(clean_any_name) { one_after_the_other(through_a_number, through_a_number); }

static void through_the_data(void) {
  AnnotateHappensAfter("", 0, &data);
  data++;
  AnnotateHappensBefore("", 0, &data);
}
CASE(clean_data_as_name) { one_after_the_other(through_the_data, through_the_data); }

static void take(volatile int* lock) {
  __tsan_mutex_pre_lock((void*)lock, 0);
  *lock = 1;
  __tsan_mutex_post_lock((void*)lock, 0, 0);
}
static void give_up(volatile int* lock) {
  __tsan_mutex_pre_unlock((void*)lock, 0);
  *lock = 0;
  __tsan_mutex_post_unlock((void*)lock, 0);
}
static void under_own_lock(void) {
  take(own_locks);
  data++;
  give_up(own_locks);
}
CASE(clean_own_lock) { one_after_the_other(under_own_lock, under_own_lock); }

CASE(clean_recursive_unlock) {
  take(own_locks);
  take(own_locks);
  REQUIRE(__tsan_mutex_pre_unlock((void*)own_locks, __tsan_mutex_recursive_unlock) == 2);
  __tsan_mutex_post_unlock((void*)own_locks, 0);
  __tsan_check_no_mutexes_held();
}

static void write_block(void) { *block = data++; }
static void write_and_free_unseen(void) {
  AnnotateIgnoreWritesBegin("", 0);
  data++;
  free(block);
  AnnotateIgnoreWritesEnd("", 0);
}
CASE(clean_ignored) {
  block = malloc(sizeof *block);
  one_after_the_other(write_block, write_and_free_unseen);
}

// The fiber takes a lock on one thread, and gives it up on the other.
static void run_fiber(void) {
  void* own = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(fiber, 0);
  (pair[0]++ == 0 ? take : give_up)(own_locks);
  __tsan_switch_to_fiber(own, 0);
  __tsan_check_no_mutexes_held();
}
CASE(clean_moving_fiber) {
  fiber = __tsan_create_fiber(0);
  one_after_the_other(run_fiber, run_fiber);
  __tsan_destroy_fiber(fiber);
}

static void write_both(void) {
  pair[0] = 1;
  pair[1] = 1;
}
// CHECK-NOT: is pair[0]
// CHECK: is pair[1], in the 8-byte global variable 'pair'
CASE(wrong_beside_a_benign_race) {
  AnnotateBenignRaceSized("", 0, pair, sizeof *pair, "");
  one_after_the_other(write_both, write_both);
}

static void write_after_ignoring(void) {
  AnnotateIgnoreWritesBegin("", 0);
  AnnotateIgnoreWritesEnd("", 0);
  data++;
}
// CHECK: global variable 'data'
CASE(wrong_after_ignoring) { one_after_the_other(write_after_ignoring, write_after_ignoring); }

// CHECK: lock-order-inversion
// CHECK: destroyed while it was held
CASE(wrong_with_own_locks) {
  for (int first = 0; first < 2; first++) {
    take(own_locks + first);
    take(own_locks + 1 - first);
    give_up(own_locks);
    give_up(own_locks + 1);
  }
  take(own_locks);
  __tsan_mutex_destroy((void*)own_locks, 0);
}
