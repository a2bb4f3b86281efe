// expect: clean
// flags: -femulated-tls
// A build asks for emulated thread-local storage, and each thread still has a variable of its own.
#include <pthread.h>

static _Thread_local int count = 1;

static void* add(void* unused) {
  count += 10;
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, add, NULL);
  count += 1;
  pthread_join(thread, NULL);
  return count != 2;
}
