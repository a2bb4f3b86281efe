// Accesses that share a check, or lean on an earlier one, still get each finding at its own line.
// RUN: %cc -O2 %s -o %t
// RUN: %status 66 %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))

typedef struct {
  long first;
  int second;
  short third;
  char fourth;
  long last;
} Record;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stage;
static Record* volatile shared;
static volatile long sink;

KEEP void* opaque(void* pointer) { return *(void* volatile*)&pointer; }

KEEP void fill(Record* record, long value) {
  record->first = value;
  record->second = 2;
  record->third = 3;
  // CHECK: SUMMARY: {{.*}} heap-buffer-overflow {{.*}}neighbours.c:[[@LINE+1]]
  record->last = 5;
}

KEEP long look_up(const Record* record, const long* table) {
  const long known = table[record->first];
  // CHECK: SUMMARY: {{.*}} use-of-uninitialized-value {{.*}}neighbours.c:[[@LINE+1]]
  return known + table[record->fourth & 1];
}

KEEP int big_endian(const unsigned char* bytes) {
  int value = bytes[0] << 16;
  value += bytes[1] * 257;
  // CHECK: SUMMARY: {{.*}} heap-buffer-overflow {{.*}}neighbours.c:[[@LINE+1]]
  return value + bytes[2];
}

// A variable that is wholly written at once needs no poison, but this one is not.
KEEP void use_pair(const int* pair) {
  // CHECK: SUMMARY: {{.*}} use-of-uninitialized-value {{.*}}neighbours.c:[[@LINE+1]]
  if (pair[1] > 5) sink = 1;
}

KEEP void pass_pairs(int value) {
  for (int round = 0; round < 20; ++round) {
    int whole[2] = {value, round};
    use_pair(whole);
  }
  int half[2];
  half[0] = value;
  use_pair(half);
}

static void await_stage(int wanted) {
  while (atomic_load_explicit(&stage, memory_order_relaxed) != wanted) sched_yield();
}

KEEP void write_twice(Record* record, int unlocks) {
  record->first = 1;
  if (unlocks) pthread_mutex_unlock(&mutex);
  record->first = 2;
}

KEEP void update_neighbours(Record* record) { record->third = (short)record->second; }

static void* interfere(void* unused) {
  await_stage(1);
  pthread_mutex_lock(&mutex);
  // Only the second write, behind the unlock on one way to it, races with this.
  // CHECK: SUMMARY: {{.*}} data-race {{.*}}neighbours.c:[[@LINE+1]]
  sink = shared->first;
  sink = shared->second + shared->fourth;
  // CHECK: SUMMARY: {{.*}} data-race {{.*}}neighbours.c:[[@LINE+1]]
  sink = shared->third;
  pthread_mutex_unlock(&mutex);
  return unused;
}

int main(int count, char** words) {
  Record* short_record = opaque(malloc(16));
  fill(short_record, 0);
  const long table[2] = {1, 2};
  sink = look_up(short_record, opaque((void*)table));
  free(short_record);
  unsigned char* bytes = opaque(calloc(9, 1));
  sink = big_endian(bytes + 6) + big_endian(bytes + 7);
  free(bytes);
  pass_pairs(count);

  shared = calloc(1, sizeof(Record));
  pthread_t thread;
  pthread_create(&thread, NULL, interfere, words);
  pthread_mutex_lock(&mutex);
  write_twice(shared, count);
  update_neighbours(shared);
  atomic_store_explicit(&stage, 1, memory_order_relaxed);
  pthread_join(thread, NULL);
  return 0;
}
