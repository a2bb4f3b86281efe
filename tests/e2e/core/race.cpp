// Races are told with both sides; the ways to order two accesses are not races.
// RUN: %cxx -O0 %s -o %t
// RUN: %status 66 %t locks 2>&1 | FileCheck %s --check-prefix=LOCKS
// RUN: %status 66 %t relaxed 2>&1 | FileCheck %s --check-prefix=ONCE
// RUN: %status 66 %t loop 2>&1 | FileCheck %s --check-prefix=ONCE
// RUN: %status 66 %t free 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: %status 66 %t newborn 2>&1 | FileCheck %s --check-prefix=BORN
// RUN: env OMNISAN_OPTIONS=exact_first_writes=1 %status 66 %t newborn 2>&1 | FileCheck %s --check-prefix=EXACT
// RUN: %t ordered
// RUN: %cxx -O2 %s -o %t
// RUN: %status 66 %t locks 2>&1 | FileCheck %s --check-prefix=LOCKS
// RUN: %status 66 %t loop 2>&1 | FileCheck %s --check-prefix=ONCE
// RUN: %t ordered
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER, second_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int step;
static volatile int* volatile block, total;

static void advance(int order = __ATOMIC_RELAXED) { __atomic_fetch_add(&step, 1, order); }

static void await(int wanted, int order = __ATOMIC_RELAXED) {
  while (__atomic_load_n(&step, order) < wanted) sched_yield();
}

template <typename There, typename Here>
KEEP void beside(There there, Here here) {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void* work) -> void* { return (*static_cast<There*>(work))(), nullptr; }, &there);
  here();
  pthread_join(thread, nullptr);
}

KEEP void put(int value) { block[1] = value; }
KEEP int get() { return block[1]; }

KEEP void put_locked() {
  pthread_mutex_lock(&first_lock);
  put(1);
  pthread_mutex_unlock(&first_lock);
}

KEEP void get_locked() {
  pthread_mutex_lock(&second_lock);
  total = get();
  pthread_mutex_unlock(&second_lock);
}

// LOCKS: =={{[0-9]+}}==ERROR: OmniSanitizer: data-race
// LOCKS-NEXT: Read of size 4 at [[ADDRESS:0x[0-9a-f]+]] by main thread T0 (locks held: second_lock)
// LOCKS-NEXT: #0 {{.*}} in get() {{.*}}race.cpp:
// LOCKS: #1 {{.*}} in get_locked()
// LOCKS: Previous write of size 4 at [[ADDRESS]] by thread T1 (locks held: first_lock)
// LOCKS-NEXT: #0 {{.*}} in put(int) {{.*}}race.cpp:
// LOCKS: #1 {{.*}} in put_locked()
// LOCKS: 4 bytes inside the 16-byte heap block
// LOCKS: Lock second_lock was taken by main thread T0
// LOCKS: Lock first_lock was taken by thread T1
// LOCKS: Thread T1 was created by main thread T0
// LOCKS: SUMMARY: OmniSanitizer: data-race {{.*}}race.cpp:{{[0-9]+}} in get()

// ONCE: SUMMARY: OmniSanitizer: data-race
// ONCE-NOT: SUMMARY

// FREE: Write of size 16 at {{.*}} in free by main thread
// FREE: Previous write of size 4
// FREE: SUMMARY: OmniSanitizer: data-race

KEEP int* make_message() { return static_cast<int*>(malloc(64)); }
KEEP void fill_message(int* message) { *message = 1; }

// BORN: Previous write {{.*}} in the initialisation of new memory by thread T1
// BORN: in make_message()
// BORN: exact_first_writes=1
// EXACT: Previous write of size 4
// EXACT-NEXT: in fill_message(int*)
static void publish_one_of_many() {
  static int* published;
  const auto publish = [] {
    for (int count = 20000; count-- > 0;) {
      int* message = make_message();
      fill_message(message);
      count == 0 ? __atomic_store_n(&published, message, __ATOMIC_RELAXED) : free(message);
    }
    advance();
  };
  beside(publish, [] { await(1), total = *__atomic_load_n(&published, __ATOMIC_RELAXED); });
}

static void order_in_every_way() {
  beside([] { put(1), advance(__ATOMIC_RELEASE); }, [] { await(1, __ATOMIC_ACQUIRE), put(2); });
  beside([] { put(3), advance(__ATOMIC_SEQ_CST); }, [] { await(2, __ATOMIC_CONSUME), put(4); });
  beside([] { put_locked(), advance(); }, [] { await(3), put_locked(); });
  const auto wake = [] {
    await(4);
    pthread_mutex_lock(&first_lock);
    put(7);
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&first_lock);
  };
  beside(wake, [] {
    pthread_mutex_lock(&first_lock);
    advance();
    while (get() != 7) pthread_cond_wait(&changed, &first_lock);
    pthread_mutex_unlock(&first_lock);
  });
  beside([] { block[0] = get(); }, [] { block[2] = get(); });
}

int main(int, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  block = static_cast<int*>(calloc(4, sizeof(int)));
  const auto count = [] {
    for (int round = 0; round < 10000; ++round) total = total + 1;
  };
  if (is("locks")) beside([] { put_locked(), advance(); }, [] { await(1), get_locked(); });
  if (is("relaxed")) beside([] { put(1), advance(__ATOMIC_RELEASE); }, [] { await(1), put(2); });
  if (is("loop")) beside(count, count);
  if (is("free")) beside([] { put(1), advance(); }, [] { await(1), free(const_cast<int*>(block)); });
  if (is("newborn")) publish_one_of_many();
  if (is("ordered")) order_in_every_way();
}
