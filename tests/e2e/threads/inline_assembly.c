// Atomics in inline assembly order threads, at their own address only, and are checked like other atomics.
// RUN: %cc -O0 %s -o %t && %t
// RUN: %cc -O2 %s -o %t && %t
// RUN: %status 66 %t wrong 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
// RUN: %cc -O2 -masm=intel -DINTEL %s -o %t && %t
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
  void (*take)(long*);
  void (*give)(long*);
} Lock;

static void take_by_exchange(long* word) {
  for (long value = 1; value != 0; sched_yield())
    __asm__ volatile("xchg{q %0, %1| %1, %0}" : "+r"(value), "+m"(*(char*)word) : : "memory");
}

static void give_by_move(long* word) { __asm__ volatile("mov{q %1, %0| %0, %1}" : "=m"(*word) : "r"(0L) : "memory"); }

static void give_by_volatile_store(long* word) {
  __asm__ volatile("" ::: "memory");
  *(volatile long*)word = 0;
}

#ifdef INTEL
static void give_through_register(long* word) {
  __asm__ volatile("mov qword ptr [%0 + 8], 0" : : "r"(word - 1) : "memory");
}
#else
static void give_through_register(long* word) { __asm__ volatile("movq $0, 8(%%rdi)" : : "D"(word - 1) : "memory"); }

static void take_by_comparing(long* word) {
  for (;; sched_yield()) {
    char done;
    long expected = 0;
    if (*(volatile long*)word != 0) continue;
    __asm__("LOCK; cmpxchg %3, (%2) # rax is zero; or not\n\tsete %0"
            : "=m"(done), "+a"(expected)
            : "r"(word), "r"(1L)
            : "memory", "cc");
    if (done) return;
  }
}

// It waits inside the statement, for a thread that needs the same word.
static void take_in_loop(long* word) {
  __asm__ volatile("again%=: pause\n lock\n btsq $0, %0\n jc again%=" : "+m"(*word) : : "memory", "cc");
}

static void take_by_goto(long* word) {
busy:
  sched_yield();
  __asm__ goto("lock btsq %1, %0; jc %l[busy]" : : "m"(word[-1]), "r"(64L) : "memory", "cc" : busy);
}
#endif

static const Lock locks[] = {
    {take_by_exchange, give_by_move},
    {take_by_exchange, give_through_register},
    {take_by_exchange, give_by_volatile_store},
#ifndef INTEL
    {take_by_comparing, give_by_volatile_store},
    {take_in_loop, give_by_move},
    {take_by_goto, give_by_move},
#endif
};
static long words[3], count;
static volatile long unrelated;
static atomic_int ready;

static void* count_under(void* argument) {
  const Lock* lock = argument;
  for (int round = 0; round < 20; ++round) {
    lock->take(&words[1]);
    ++count;
    lock->give(&words[1]);
  }
  return NULL;
}

static void* publish_behind_fence(void* unused) {
  count = -1;
  __asm__ volatile("mfence" ::: "memory");
  atomic_store_explicit(&ready, 1, memory_order_relaxed);
  return unused;
}

static void* count_under_own_word(void* word) {
  take_by_exchange(word);
  // CHECK-DAG: SUMMARY: OmniSanitizer: data-race {{.*}}inline_assembly.c:[[@LINE+1]]
  ++count;
  // CHECK-DAG: SUMMARY: OmniSanitizer: data-race {{.*}}inline_assembly.c:[[@LINE+1]]
  unrelated = 1;
  give_by_move(word);
  return NULL;
}

static void run_two(void* (*work)(void*), const void* first, const void* second) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, work, (void*)first);
  pthread_create(&threads[1], NULL, work, (void*)second);
  for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    run_two(count_under_own_word, &words[0], &words[2]);
    long* volatile freed = malloc(sizeof(long));
    free(freed);
    // CHECK: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}}give_by_move
    give_by_move(freed);
    return 0;
  }
  for (const Lock* lock = locks; lock != locks + sizeof locks / sizeof *locks; ++lock) {
    count = 0;
    run_two(count_under, lock, lock);
    assert(count == 40);
  }
  pthread_t thread;
  pthread_create(&thread, NULL, publish_behind_fence, NULL);
  while (!atomic_load_explicit(&ready, memory_order_relaxed)) sched_yield();
  __asm__ volatile("lfence" ::: "memory");
  assert(count == -1);
  pthread_join(thread, NULL);
}
