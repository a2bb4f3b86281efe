// GLib's locks, queues, pools and main loops order what they should, and a race between two jobs is found.
// RUN: %cc -O1 %s $(pkg-config --cflags --libs glib-2.0) -o %t && %t
// RUN: %status 66 %t race 2>&1 | FileCheck %s
// CHECK: SUMMARY: OmniSanitizer: data-race {{.*}} in racing_job
#include <glib.h>
#include <stdatomic.h>

enum { kJobs = 200 };
static GMutex mutex;
static GAsyncQueue* results;
static GMainLoop* loop;
static int locked_count, idle_count;
static volatile int unguarded;
static atomic_int arrivals;

static gboolean in_main_loop(gpointer number) {
  idle_count += *(int*)number > 0;
  if (idle_count == kJobs) g_main_loop_quit(loop);
  return G_SOURCE_REMOVE;
}

static void job(gpointer number, gpointer unused) {
  (void)unused;
  static gsize once;
  static int step;
  if (g_once_init_enter(&once)) {
    step = 1;
    g_once_init_leave(&once, 1);
  }
  *(int*)number += step;
  g_mutex_lock(&mutex);
  ++locked_count;
  g_mutex_unlock(&mutex);
  g_idle_add(in_main_loop, number);
  int* result = g_slice_new(int);
  *result = 1;
  g_async_queue_push(results, result);
}

static void meet(int count) {
  atomic_fetch_add_explicit(&arrivals, 1, memory_order_relaxed);
  while (atomic_load_explicit(&arrivals, memory_order_relaxed) < count) g_thread_yield();
}

static void racing_job(gpointer number, gpointer unused) {
  (void)unused;
  meet(2);
  unguarded = *(int*)number;
}

int main(int count, char** arguments) {
  (void)arguments;
  static int numbers[kJobs];
  results = g_async_queue_new();
  loop = g_main_loop_new(NULL, FALSE);
  GThreadPool* pool = g_thread_pool_new(count > 1 ? racing_job : job, NULL, 3, FALSE, NULL);
  for (int index = 0; index < (count > 1 ? 2 : kJobs); ++index) {
    numbers[index] = index;
    g_thread_pool_push(pool, &numbers[index], NULL);
  }
  int sum = 0;
  for (int index = 0; count == 1 && index < kJobs; ++index) {
    int* result = g_async_queue_pop(results);
    sum += *result;
    g_slice_free(int, result);
  }
  if (count == 1) g_main_loop_run(loop);
  g_thread_pool_free(pool, FALSE, TRUE);
  return sum != locked_count;
}
