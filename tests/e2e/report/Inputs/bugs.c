// Makes the mistakes that its arguments name, in their order.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int sink;
static volatile size_t too_many = 9;
static volatile int balance;
static atomic_int deposited;
static pthread_mutex_t balance_lock = PTHREAD_MUTEX_INITIALIZER;

static void read_freed(void) {
  int* volatile block = calloc(1, sizeof(int));
  free(block);
  sink = *block;
}

static void overflow(void) {
  char* volatile block = malloc(8);
  memset(block, 0, too_many);
  free(block);
}

__attribute__((noinline)) static void carry(volatile int* to, const volatile int* from) { *to = *from; }

static void use_unset(void) {
  int* volatile block = malloc(2 * sizeof(int));
  carry(block + 1, block);
  if (block[1] == 7) sink = 1;
  free(block);
}

static void* deposit(void* unused) {
  pthread_mutex_lock(&balance_lock);
  balance = 1;
  pthread_mutex_unlock(&balance_lock);
  atomic_store_explicit(&deposited, 1, memory_order_relaxed);
  return unused;
}

static void race(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, deposit, NULL);
  while (!atomic_load_explicit(&deposited, memory_order_relaxed)) usleep(100);
  sink = balance;
  pthread_join(thread, NULL);
}

// The child makes its mistake only when its parent is gone.
static void orphan(void) {
  const pid_t parent = getpid();
  if (fork() != 0) return;
  while (getppid() == parent) usleep(1000);
  read_freed();
  _exit(0);
}

static void odd_names(void);

int main(int count, char** words) {
  for (int index = 1; index < count; ++index) {
    const char* word = words[index];
    if (strcmp(word, "freed") == 0) read_freed();
    if (strcmp(word, "overflow") == 0) overflow();
    if (strcmp(word, "unset") == 0) use_unset();
    if (strcmp(word, "race") == 0) race();
    if (strcmp(word, "orphan") == 0) orphan();
    if (strcmp(word, "odd") == 0) odd_names();
    if (strcmp(word, "killed") == 0) raise(SIGKILL);
    if (strcmp(word, "fail") == 0) return 3;
  }
  puts("went on to the end");
}

#ifdef HOOKS
const char* __asan_default_options(void) { return "exitcode=11"; }
const char* __tsan_default_suppressions(void) { return "race:deposit\n"; }
#endif

// clang-format off
#line 1 "/no where/<script>alert(1)<\x2fscript>\"{{report}}\033[31m\xff.c"
static void odd_names(void) { char* volatile block = malloc(1); free(block); free(block); }
