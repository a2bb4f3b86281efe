// A small variable reaches an OpenMP region in a wider word, whose other bytes are nobody's mistake.
// RUN: %cc -O0 -fopenmp %s -o %t && %t
// RUN: %cc -O2 -fopenmp -fdiscard-value-names %s -o %t && %t
// RUN: %cc -O0 -fopenmp -DWRONG %s -o %t && %status 66 %t 2>&1 | FileCheck %s
#include <assert.h>

static int cells[8];

int main(int argc, char** argv) {
  // In a loop, the optimizer would carry the unset bytes from round to round.
  for (short round = 0; round < argc + 2; ++round) {
    float scale = (float)argc;
    _Bool adds = argc > 0;
#pragma omp parallel for firstprivate(round, scale, adds) num_threads(2)
    for (int index = 0; index < 8; ++index) cells[index] += adds ? round * (int)scale : 0;
  }
  assert(cells[7] == 3);

  // A target region copies every scalar that it names, set or not.
  int scratch;
  long wide_scratch;
#pragma omp target map(cells)
  {
#ifndef WRONG
    scratch = cells[0];
#endif
    wide_scratch = cells[1];
    // CHECK: use-of-uninitialized-value
    // CHECK: openmp_captures.c:[[@LINE+2]]
    // CHECK: an allocation of 'scratch'
    if (scratch == 3) cells[2] += (int)wide_scratch;
  }
#pragma omp parallel firstprivate(scratch) if (argc > 1)
  scratch = 1;
  return cells[2] != 6;
}
