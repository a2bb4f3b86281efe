// A count in a block that is still private starts no new epoch. Once the block may be known, it does.
// RUN: %cc -O1 %s -o %t
// RUN: %t
// RUN: %status 66 %t racy 2>&1 | FileCheck %s
// RUN: %status 66 env OMNISAN_OPTIONS=race_shortcuts=0 %t between 2>&1 | FileCheck %s --check-prefix=BETWEEN
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
  atomic_int count;
  long payload;
} Shared;

static Shared* _Atomic mailbox;
static atomic_int stage;
static volatile long before_release, after_release;
static volatile int between;

static void await_stage(int wanted) {
  while (atomic_load_explicit(&stage, memory_order_relaxed) != wanted) sched_yield();
}

static void* take_over(void* mode) {
  await_stage(1);
  Shared* shared = atomic_load_explicit(&mailbox, memory_order_relaxed);
  atomic_fetch_sub_explicit(&shared->count, 1, memory_order_acq_rel);
  before_release = shared->payload;
  // CHECK: ERROR: OmniSanitizer: data-race
  // CHECK: in take_over {{.*}}private_counts.c:[[@LINE+1]]
  if (mode != NULL && *(char*)mode == 'r') after_release = 2;
  if (mode != NULL && *(char*)mode == 'b') ++between;
  return shared;
}

int main(int count, char** words) {
  pthread_t thread;
  pthread_create(&thread, NULL, take_over, count > 1 ? words[1] : NULL);
  Shared* shared = malloc(sizeof *shared);
  atomic_init(&shared->count, 1);
  shared->payload = before_release = 1;
  atomic_fetch_add_explicit(&shared->count, 1, memory_order_acq_rel);
  // BETWEEN: in main {{.*}}private_counts.c:[[@LINE+1]]
  between = 1;
  atomic_store_explicit(&mailbox, shared, memory_order_relaxed);
  // CHECK: in main {{.*}}private_counts.c:[[@LINE+1]]
  after_release = 1;
  atomic_store_explicit(&stage, 1, memory_order_relaxed);
  pthread_join(thread, NULL);
  free(shared);
  return 0;
}
