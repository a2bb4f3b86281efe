// expect: memory-leak
// mentions: lose_blocks
// A thread still runs at exit, on a large stack that starts with a guard region. The leak is found all the same.
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { kInstallGuard = 102, kStackSize = 1 << 20 };

static void* volatile lost;

static void* wait_forever(void* unused) {
  for (;;) pause();
}

__attribute__((noinline)) static void lose_blocks(void) {
  for (int round = 0; round < 10; ++round) lost = malloc(8);
}

int main(void) {
  char* stack = mmap(NULL, kStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(stack, 4096, kInstallGuard);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, kStackSize);
  pthread_t thread;
  pthread_create(&thread, &attributes, wait_forever, NULL);
  pthread_detach(thread);
  lose_blocks();
}
