// expect: heap-use-after-free
// mentions: strtol
// A program defines a function of the C library itself, and reaches the original by the name that ASan gives it.
#include <stdlib.h>
#include <string.h>

long __interceptor_strtol(const char* text, char** end, int base);
int __interceptor_snprintf(char* to, size_t size, const char* format, ...);
void* __interceptor_malloc(size_t size);

__attribute__((noinline)) long strtol(const char* text, char** end, int base) {
  return __interceptor_strtol(text, end, base);
}

int main(void) {
  char* volatile text = __interceptor_malloc(16);
  __interceptor_snprintf(text, 16, "%d %.1f", 42, 0.5);
  if (strcmp(text, "42 0.5") != 0 || strtol(text, NULL, 10) != 42) return 1;
  free(text);
  return strtol(text, NULL, 10) != 42;
}
