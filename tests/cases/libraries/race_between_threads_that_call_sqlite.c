// expect: data-race
// mentions: complete_statements
// flags: -lsqlite3
// needs: libsqlite3-dev
// SQLite's library has one fence, which these calls reach only if one takes every call through a pointer to lead there.
#include <pthread.h>
#include <sched.h>
#include <sqlite3.h>
#include <stdatomic.h>

static int complete_statements;
static atomic_int finished;

static void* check(void* unused) {
  sqlite3_free(NULL);
  complete_statements += sqlite3_complete("select 1;");
  sqlite3_free(NULL);
  atomic_store_explicit(&finished, 1, memory_order_relaxed);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, check, NULL);
  while (!atomic_load_explicit(&finished, memory_order_relaxed)) sched_yield();
  check(NULL);
  pthread_join(thread, NULL);
}
