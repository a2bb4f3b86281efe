// expect: memory-leak
// mentions: load_settings
// The only copies of a lost pointer sit in a dead stack frame. A later function
// covers them with a buffer it never fills and calls exit from there.
#include <stdlib.h>

static volatile int sink;

__attribute__((noinline)) void load_settings(void) {
  void* volatile slots[64];
  void* settings = calloc(1, 120);
  for (int i = 0; i < 64; i++) slots[i] = settings;
  sink = slots[0] != 0;
}

__attribute__((noinline)) void shut_down(int status) {
  volatile char message[2048];
  message[0] = 0;
  exit(status + message[0]);
}

int main(void) {
  load_settings();
  shut_down(0);
}
