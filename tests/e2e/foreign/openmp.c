// OpenMP's constructs order what they should, and no more.
// RUN: %cc -O1 -fopenmp %s -o %t
// RUN: env OMP_NUM_THREADS=3 %t
// With more than four threads, libomp combines a reduction inside a barrier.
// RUN: env OMP_NUM_THREADS=6 %t
// RUN: env OMP_NUM_THREADS=3 KMP_FORCE_REDUCTION=critical %t
// RUN: %status 66 %t races 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
#include <assert.h>
#include <omp.h>

enum { kCount = 300 };
static int cells[kCount];
static int counter;

static void loops(void) {
  long sum = 0;
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel
  {
    int copied = 0, locked = 0;
#pragma omp for
    for (int index = 0; index < kCount; ++index) cells[index] = 1;
#pragma omp for schedule(dynamic, 7) reduction(+ : sum)
    for (int index = 0; index < kCount; ++index) sum += cells[kCount - 1 - index];
#pragma omp for ordered schedule(static, 1)
    for (int index = 0; index < 20; ++index) {
#pragma omp ordered
      ++counter;
    }
#pragma omp for ordered(1) schedule(static, 1)
    for (int index = 1; index < 20; ++index) {
#pragma omp ordered depend(sink : index - 1)
      cells[index] += cells[index - 1];
#pragma omp ordered depend(source)
    }
#pragma omp single copyprivate(copied)
    copied = cells[19];
#pragma omp critical
    counter += copied;
    omp_set_lock(&lock);
    locked = ++cells[0];
    omp_unset_lock(&lock);
    assert(locked > 1);
  }
  omp_destroy_lock(&lock);
  assert(sum == kCount);
}

static int fibonacci(int number) {
  if (number < 2) return number;
  int first, second;
#pragma omp task shared(first)
  first = fibonacci(number - 1);
#pragma omp task shared(second)
  second = fibonacci(number - 2);
#pragma omp taskwait
  return first + second;
}

static void tasks(void) {
#pragma omp parallel
#pragma omp single
  {
    assert(fibonacci(12) == 144);
    int value = 0, sum = 0;
    for (int index = 0; index < 50; ++index) {
#pragma omp task depend(inout : value) shared(value)
      ++value;
#pragma omp task depend(in : value) shared(value)
      cells[index] = value;
    }
#pragma omp taskwait depend(inout : value)
    value = 0;
#pragma omp taskloop grainsize(5) reduction(+ : sum)
    for (int index = 0; index < 50; ++index) sum += cells[index];
    assert(sum == 50 * 51 / 2);
#pragma omp task
    counter = 0;
  }
  assert(counter == 0);
}

static void races(void) {
  // CHECK: SUMMARY: OmniSanitizer: data-race {{.*}}openmp.c:[[@LINE+2]]
#pragma omp parallel for num_threads(2)
  for (int index = 0; index < 2; ++index) *(volatile int*)&counter = index;

#pragma omp parallel num_threads(2)
  {
    // CHECK: SUMMARY: OmniSanitizer: data-race {{.*}}openmp.c:{{[0-9]+}}
#pragma omp for nowait
    for (int index = 0; index < 2; ++index) cells[index] = 1;
    if (omp_get_thread_num() == 0) cells[2] = cells[1];
  }
}

int main(int count, char** arguments) {
  (void)arguments;
  if (count > 1) return races(), 0;
  for (int round = 0; round < 3; ++round) {
    loops();
    tasks();
  }
}
