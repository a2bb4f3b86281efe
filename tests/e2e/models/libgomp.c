// Callbacks from a prebuilt library that uses GCC's OpenMP are ordered by its constructs, and by nothing more.
// RUN: %gcc -O1 -fopenmp -shared -fPIC %S/Inputs/gomp_user.c -o %t.so && %cc -O1 %s -o %t
// RUN: env OMP_WAIT_POLICY=passive %t %t.so use_all_constructs 2>&1 | count 0
// RUN: %status 66 %t %t.so touch_one_cell_in_two_threads 2>&1 | FileCheck %s
// CHECK: SUMMARY: OmniSanitizer: data-race {{.*}} in touch
#include <dlfcn.h>
#include <unistd.h>

long cells[16];

static void touch(int cell) {
  cells[cell]++;
  usleep(50);
}

int main(int count, char** arguments) {
  void (*run)(void (*)(int)) = (void (*)(void (*)(int)))dlsym(dlopen(arguments[1], RTLD_LAZY), arguments[2]);
  for (int round = 0; round < 2; round++) {
    run(touch);
    for (int cell = 0; cell < 16; cell++) cells[cell] = 0;
  }
}
