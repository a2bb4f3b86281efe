// expect: clean
// library: rebuilt-object
// The options hook gets its text from an instrumented function of another file, and the option holds.
#include <stdlib.h>
#include <string.h>

const char* leak_option(void);

#ifdef LIBRARY
const char* leak_option(void) {
  static char text[32];
  char name[] = "detect_leaks=?";
  *strchr(name, '?') = '0';
  return memcpy(text, name, sizeof name);
}
#else
const char* __asan_default_options(void) { return leak_option(); }

static void* volatile lost;

int main(void) {
  for (int round = 0; round < 10; ++round) lost = malloc(8);
}
#endif
