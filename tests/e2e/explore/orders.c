// Bugs that need another order of the threads are found, told with their holds, and replayed.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %native_cc -DLIBRARY -shared -fPIC %s -o %t/libcounter.so
// RUN: %cc -O1 %s %t/libcounter.so -o orders
// RUN: %status 66 omnisan explore --json found.json -- ./orders freed 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: grep -q 'omnisan replay --schedule' found.json
//
// A schedule outlasts a rebuild, and needs no command of ours.
// RUN: %cc -O0 %s %t/libcounter.so -o rebuilt && mv omnisan-schedules/*.schedule kept
// RUN: %status 66 omnisan replay --schedule kept -- ./rebuilt freed 2>&1 | FileCheck %s --check-prefix=REPLAY
// RUN: (printf '\xef\xbb\xbf'; sed 's/$/\r/' kept) >saved_on_windows
// RUN: %status 66 env OMNISAN_SCHEDULE=saved_on_windows ./rebuilt freed 2>&1 | FileCheck %s --check-prefix=REPLAY
// RUN: omnisan replay --schedule kept -- ./rebuilt alone 2>&1 | FileCheck %s --check-prefix=ELSEWHERE
// RUN: omnisan explore --baseline found.json -- ./orders freed 2>&1 | FileCheck %s --check-prefix=KNOWN
//
// The last handover of a lock to a thread of the finding is enough for a replay. The journal gives it the least limit.
// RUN: (cat kept; echo journal journal) >telling && %status 66 env OMNISAN_SCHEDULE=telling ./orders freed
// RUN: (echo omnisan-schedule 1; sed -n 's/^[0-9]* \(.* limit\) 1$/\1 2000000/p' journal) >handover
// RUN: %status 66 omnisan replay --schedule handover -- ./orders freed 2>&1 | FileCheck %s --check-prefix=REPLAY
//
// RUN: %status 66 omnisan explore --jobs 2 -- ./orders between 2>&1 | FileCheck %s --check-prefix=BETWEEN
// RUN: %status 66 omnisan explore -- ./orders logged 2>&1 | FileCheck %s --check-prefix=LOGGED
// RUN: %status 66 omnisan explore -- ./orders library 2>&1 | FileCheck %s --check-prefix=LIBRARY
// RUN: %status 66 omnisan explore --runs 2 -- ./orders notified 2>&1 | FileCheck %s --check-prefix=NOTIFIED
// RUN: %status 66 omnisan explore --runs 2 -- ./orders cycle 2>&1 | FileCheck %s --check-prefix=CYCLE
// RUN: %status 3 omnisan explore -- ./orders status 2>&1 | FileCheck %s --check-prefix=STATUS
// RUN: %status 66 omnisan explore --runs 2 -- ./orders outlasted 2>&1 | FileCheck %s --check-prefix=OUTLASTED
// RUN: omnisan explore -- ./orders handed 2>&1 | FileCheck %s --check-prefix=HANDED
// RUN: omnisan explore -- ./orders alone 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: omnisan explore -- sh -c './orders handed && mkdir once' 2>&1 | FileCheck %s --check-prefix=ONCE
// RUN: echo line >input && omnisan explore --runs 2 -- sh -c './orders handed && read line' <input 2>&1 | \
// RUN:   FileCheck %s --check-prefix=INPUT --implicit-check-not=warning
// ONCE: warning: the command fails with status 1 when it is run again, also with no thread held
// INPUT: explored in 2 runs: the runs are used up
//
// RUN: printf 'omnisan-schedule 1\nhold jump a.c:1 limit 5\n' >bad && echo omnisan-schedule 2 >newer
// RUN: %status 1 omnisan replay --schedule bad -- true 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: not env OMNISAN_SCHEDULE=newer ./orders alone 2>&1 | FileCheck %s --check-prefix=NEWER
// BAD: bad is no schedule: line 2 is not
// NEWER: cannot follow the schedule newer: it has version 2
void count_call(void);

#ifdef LIBRARY
static long calls;
void count_call(void) { __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED); }
#else
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "../threads/Inputs/cases.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int* volatile shared;
static volatile int value;

#define LOCKED(...) (pthread_mutex_lock(&mutex), __VA_ARGS__, pthread_mutex_unlock(&mutex))

static sem_t has_started;
static void (*early_part)(void);

static void run_early_part(void) {
  sem_post(&has_started);
  early_part();
}

// Unless a thread is held, `early` is done long before `late` starts.
static void run_both(void (*early)(void), void (*late)(void)) {
  sem_init(&has_started, 0, 0);
  early_part = early;
  const pthread_t thread = start(run_early_part);
  sem_wait(&has_started);
  usleep(100000);
  late();
  join(thread);
}

static void use_block(void) { LOCKED(++*shared); }
static void free_block(void) { LOCKED(free(shared)); }

// FREED: omnisan: run 1: {{[0-9]+}} suspect
// FREED: ERROR: OmniSanitizer: heap-use-after-free
// FREED: The schedule let other threads go first at this step, in thread T1
// FREED: in use_block
// FREED: Replay this order with: omnisan replay --schedule [[FILE:[^ ]+]] -- ./orders freed
// FREED: explored in {{.*}}: nothing is left to try
// FREED: replay: omnisan replay --schedule [[FILE]] -- ./orders freed{{$}}
// REPLAY: SUMMARY: OmniSanitizer: heap-use-after-free {{.*}} in use_block
// ELSEWHERE: warning: no thread came to 'lock orders.c:
// KNOWN-NOT: ERROR
// KNOWN: known
CASE(freed) {
  shared = calloc(1, sizeof *shared);
  run_both(use_block, free_block);
}

static void test_then_use(void) {
  int is_there = 0;
  LOCKED(is_there = shared != NULL);
  if (is_there) LOCKED(value = *shared);
}
static void take_away(void) { LOCKED(shared = NULL); }

// BETWEEN: SUMMARY: OmniSanitizer: SEGV {{.*}} in test_then_use
CASE(between) {
  shared = &(int){1};
  run_both(test_then_use, take_away);
}

static void write_then_log(void) { value = 1, LOCKED((void)0); }
static void log_then_read(void) { LOCKED((void)0), (void)value; }

// LOGGED: omnisan: run 1:
// LOGGED: SUMMARY: OmniSanitizer: data-race
CASE(logged) { run_both(write_then_log, log_then_read); }

static void add_between_calls(void) { count_call(), ++value, count_call(); }

// LIBRARY: unconfirmed race
// LIBRARY: SUMMARY: OmniSanitizer: data-race {{.*}} in add_between_calls
CASE(library) { run_both(add_between_calls, add_between_calls); }

static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void wait_blindly(void) { LOCKED(pthread_cond_wait(&condition, &mutex)); }
static void notify(void) { LOCKED(pthread_cond_signal(&condition)); }

// NOTIFIED: SUMMARY: OmniSanitizer: deadlock {{.*}} in wait_blindly
CASE(notified) { run_both(wait_blindly, notify); }

static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;

static void one_way(void) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_lock(&other);
  pthread_mutex_unlock(&other);
  pthread_mutex_unlock(&mutex);
}

static void other_way(void) {
  pthread_mutex_lock(&other);
  LOCKED((void)0);
  pthread_mutex_unlock(&other);
}

// CYCLE: SUMMARY: OmniSanitizer: lock-order-inversion
// CYCLE: SUMMARY: OmniSanitizer: deadlock
CASE(cycle) { run_both(one_way, other_way); }

static void set_value(void) { LOCKED(value = 1); }

static void expect_value(void) {
  int seen = 0;
  LOCKED(seen = value);
  if (seen == 0) fputs("too early\n", stderr), _exit(3);
}

// STATUS: too early
// STATUS: under this schedule the command failed with status 3
// STATUS: replay: omnisan replay
CASE(status) { run_both(set_value, expect_value); }

static sigset_t ending;

static void expect_value_or_hang(void) {
  int seen = 0;
  LOCKED(seen = value);
  if (seen != 0) return;
  shared = malloc(sizeof *shared);
  free(shared);
  int received = 0;
  sigwait(&ending, &received);
  *shared = received;
}

// A run that does not end is told as that, also if it has a finding.
// OUTLASTED: SUMMARY: OmniSanitizer: heap-use-after-free
// OUTLASTED: this run has 1 new finding
// OUTLASTED-NEXT: under this schedule the command did not end in {{[0-9]+}} s, and was sent SIGTERM
// OUTLASTED: replay: omnisan replay
CASE(outlasted) {
  sigemptyset(&ending);
  sigaddset(&ending, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &ending, NULL);
  run_both(set_value, expect_value_or_hang);
}

static sem_t is_written;

static void write_and_post(void) { value = 1, sem_post(&is_written); }
static void wait_and_read(void) { sem_wait(&is_written), (void)value; }

// HANDED: nothing is left to try
// HANDED: 0 ran in the other order, 1 proved ordered
CASE(handed) {
  sem_init(&is_written, 0, 0);
  run_both(write_and_post, wait_and_read);
}

// ALONE: explored in 1 run: no checked process started a thread
CASE(alone) {}
#endif
