// A library for GCC's OpenMP. `touch` writes a cell of the program's.
#include <omp.h>

typedef void Touch(int cell);

void use_all_constructs(Touch* touch) {
  omp_lock_t lock;
  omp_init_lock(&lock);
  int total = 0;
#pragma omp parallel num_threads(3)
  for (int round = 0; round < 3; round++) {
    touch((omp_get_thread_num() + round) % 3);
#pragma omp critical
    touch(3);
#pragma omp critical(named)
    touch(4);
    omp_set_lock(&lock);
    touch(5);
    omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp for ordered schedule(static, 1)
    for (int index = 0; index < 6; index++) {
      touch(10 + index);
#pragma omp ordered
      touch(0);
    }
    int chosen = 0;
#pragma omp single copyprivate(chosen)
    touch(chosen = 10);
#pragma omp master
    touch(chosen);
#pragma omp barrier
#pragma omp single
    {
      for (int index = 0; index < 6; index++) {
        touch(10 + index);
#pragma omp task firstprivate(index)
        touch(10 + index);
#pragma omp task depend(inout : total)
        touch(1 + 0 * total++);
      }
#pragma omp taskwait
      touch(1);
#pragma omp task
      touch(2);
    }
  }
#pragma omp parallel for schedule(dynamic) num_threads(3)
  for (int index = 0; index < 16; index++) touch(index);
#pragma omp parallel reduction(task, + : total) num_threads(3)
  touch(omp_get_thread_num() + 0 * total++);
  if (total != 21) __builtin_trap();
}

void touch_one_cell_in_two_threads(Touch* touch) {
#pragma omp parallel num_threads(2)
  touch(0);
}
