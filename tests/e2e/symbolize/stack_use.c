// No call takes more than 4 KiB of its caller's stack, the first included.
//
// RUN: %native_cc -O1 -g %s -o %t %library -Wl,-z,now
// RUN: %t
#include <omnisan/symbolize.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kUntouched = 0xa5 };

static unsigned char stack[1 << 17] __attribute__((aligned(4096)));
static uintptr_t addresses[16];
static int frames_with_lines;

static void count_frame(const struct omnisan_frame* frame, void* unused) { frames_with_lines += frame->line != 0; }
static void ignore_variable(const struct omnisan_variable* variable, void* unused) {}

static void* work(void* used) {
  const size_t count = omnisan_unwind(NULL, addresses, 16);
  for (size_t index = 0; index < count; ++index) omnisan_symbolize_code(addresses[index] - 1, count_frame, NULL);
  omnisan_symbolize_data((uintptr_t)stdout, ignore_variable, NULL);
  omnisan_remember_modules();

  const unsigned char* deepest = stack;
  while (*deepest == kUntouched) ++deepest;
  *(size_t*)used = (unsigned char*)__builtin_frame_address(0) - deepest;
  return NULL;
}

int main(void) {
  memset(stack, kUntouched, sizeof stack);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  pthread_t thread;
  size_t used = 0;
  pthread_create(&thread, &attributes, work, &used);
  pthread_join(thread, NULL);
  printf("%zu bytes\n", used);
  return used <= 4096 && frames_with_lines >= 2 ? 0 : 1;
}
