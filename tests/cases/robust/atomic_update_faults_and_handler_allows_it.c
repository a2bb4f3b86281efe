// expect: clean
// A write barrier: an atomic update faults, and the handler reads the same word, opens the page and returns. The update
// still publishes what came before it.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_long* word;
static atomic_long seen_by_handler = -1;
static int message;

static void on_fault(int number) {
  seen_by_handler = atomic_load(word);
  mprotect(word, 4096, PROT_READ | PROT_WRITE);
  atomic_fetch_add_explicit(word, 0, memory_order_relaxed);
}

static void* receive(void* result) {
  while (atomic_load_explicit(word, memory_order_acquire) == 0) usleep(100);
  *(int*)result = message;
  return NULL;
}

int main(void) {
  alarm(30);
  word = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, on_fault);
  pthread_t receiver;
  int received = 0;
  pthread_create(&receiver, NULL, receive, &received);
  message = 7;
  atomic_fetch_add_explicit(word, 1, memory_order_release);
  pthread_join(receiver, NULL);
  return received != 7 || seen_by_handler != 0;
}
