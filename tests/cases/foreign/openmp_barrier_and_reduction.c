// expect: clean
// flags: -fopenmp
// Two OpenMP loops are separated by the implicit barrier; the second reads what
// other threads wrote. All ordering happens inside the prebuilt OpenMP runtime.
#include <stdlib.h>

enum { N = 1024 };

int main(void) {
  int* cells = malloc(N * sizeof *cells);
  if (!cells) return 2;
  long total = 0;
  for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(static)
      for (int i = 0; i < N; i++) cells[i] = i;
#pragma omp for schedule(dynamic, 64) reduction(+ : total)
      for (int i = 0; i < N; i++) total += cells[N - 1 - i];
    }
  }
  free(cells);
  return total == 3L * N * (N - 1) / 2 ? 0 : 1;
}
