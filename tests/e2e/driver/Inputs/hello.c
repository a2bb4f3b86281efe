// A correct program that is both C and C++.
#include <stdio.h>

int main(void) {
  puts("hello");
  return 0;
}
