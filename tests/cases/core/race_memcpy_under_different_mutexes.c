// expect: data-race
// mentions: handle_reload replace_table handle_request set_entry
// One thread overwrites a table with memcpy under one mutex; another stores into it
// under a different one. Both outer callers have to appear in the report.
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t reload_lock = PTHREAD_MUTEX_INITIALIZER, request_lock = PTHREAD_MUTEX_INITIALIZER;
long table[100], defaults[100];
static volatile size_t table_size = sizeof table;
static atomic_int reloaded;

__attribute__((noinline)) size_t replace_table(void) {
  memcpy(table, defaults, table_size);
  return table_size;
}

__attribute__((noinline)) void set_entry(int index) { table[index] = 1; }

__attribute__((noinline)) void handle_reload(void) {
  pthread_mutex_lock(&reload_lock);
  replace_table();
  pthread_mutex_unlock(&reload_lock);
}

__attribute__((noinline)) void handle_request(int index) {
  pthread_mutex_lock(&request_lock);
  set_entry(index);
  pthread_mutex_unlock(&request_lock);
}

static void* reload(void* unused) {
  handle_reload();
  atomic_store_explicit(&reloaded, 1, memory_order_relaxed);
  return unused;
}

int main(void) {
  pthread_t reloader;
  if (pthread_create(&reloader, 0, reload, 0)) return 2;
  while (!atomic_load_explicit(&reloaded, memory_order_relaxed)) usleep(100);
  handle_request(57);
  return pthread_join(reloader, 0);
}
