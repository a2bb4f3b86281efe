// Programs that leave the straight path still work: signals, new processes, long jumps, fibers and odd stacks.
// RUN: %cc -O1 -D_GNU_SOURCE %s -o %t
// RUN: %t clean
// RUN: %status 66 %t wrong 2>&1 | FileCheck %s
#include <limits.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "Inputs/cases.h"

#define NOINLINE __attribute__((noinline))

static void* volatile escaped;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t ticks;
static int handled, ends[2];
static long total;

static NOINLINE int depth_of(int depth) {
  volatile int local[4] = {depth};
  return depth == 0 ? 0 : depth_of(local[depth & 0] - 1) + (local[0] == depth);
}

static void on_tick(int number) {
  __atomic_fetch_add(&handled, depth_of(1), __ATOMIC_SEQ_CST);
  sem_post(&ticks);
}

static void work_until_interrupted_often(void) {
  while (__atomic_load_n(&handled, __ATOMIC_ACQUIRE) < 1000) {
    int* volatile block = malloc(sizeof *block);
    *block = depth_of(3);
    pthread_mutex_lock(&mutex);
    total += *block;
    pthread_mutex_unlock(&mutex);
    free(block);
  }
}

CASE(clean_signals_at_any_instruction) {
  sem_init(&ticks, 0, 0);
  signal(SIGALRM, on_tick);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  pthread_t other = start(work_until_interrupted_often);
  work_until_interrupted_often();
  setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
  join(other);
  int posted;
  REQUIRE(sem_getvalue(&ticks, &posted) == 0 && posted >= 1000 && total % 3 == 0);
}

static void use_pipe(void) {
  REQUIRE(write(ends[1], "x", 1) == 1);
  pass_turn(1);
}

static void require_success(pid_t child) {
  int status;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

// The child closes its own copy of a descriptor that a thread of the parent is using.
CASE(clean_vfork_and_spawn) {
  REQUIRE(pipe(ends) == 0);
  pthread_t user = start(use_pipe);
  await_turn(1);
  pid_t child = vfork();
  if (child == 0) {
    close(ends[1]);
    execlp("true", "true", NULL);
    _exit(1);
  }
  require_success(child);
  REQUIRE(posix_spawnp(&child, "true", NULL, NULL, (char*[]){"true", NULL}, environ) == 0);
  require_success(child);
  join(user);
}

static void recurse_a_little(void) { REQUIRE(depth_of(100) == 100); }

CASE(clean_small_and_deep_stacks) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &small, call_routine, recurse_a_little) == 0);
  join(thread);
  REQUIRE(depth_of(100000) == 100000);
}

enum { STACK_SIZE = 64 << 10 };
static ucontext_t host, fibers[2];
static sigjmp_buf landing;

static NOINLINE void jump_from(int depth) {
  int local = depth;
  escaped = &local;
  if (depth == 0) siglongjmp(landing, 1);
  jump_from(depth - 1);
  total += local;
}

static void jump_often(void) {
  for (volatile int round = 0; round < 5000; round++) {
    if (sigsetjmp(landing, 0) == 0) jump_from(5);
  }
}

static ucontext_t* prepare(ucontext_t* context, void* stack, ucontext_t* next) {
  getcontext(context);
  context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
  context->uc_link = next;
  return context;
}

static void add_arguments(int a, int b, int c, int d, int e, int f, int g, int h) {
  total = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

// The second fiber starts when the first returns.
CASE(clean_linked_fibers) {
  char* stacks = malloc(2 * STACK_SIZE);
  makecontext(prepare(&fibers[1], stacks, &host), (void (*)(void))add_arguments, 8, 1, 2, 3, 4, 5, 6, 7, 8);
  makecontext(prepare(&fibers[0], stacks + STACK_SIZE, &fibers[1]), jump_often, 0);
  swapcontext(&host, &fibers[0]);
  REQUIRE(total == 204);
  jump_often();
  free(stacks);
}

static NOINLINE void yield_for_ever(void) {
  int local = 1;
  escaped = &local;
  for (;; total += local) swapcontext(&fibers[0], &host);
}

CASE(clean_abandoned_fibers) {
  total = 0;
  for (int round = 0; round < 300; round++) {
    void* stack = malloc(STACK_SIZE);
    makecontext(prepare(&fibers[0], stack, NULL), yield_for_ever, 0);
    swapcontext(&host, &fibers[0]);
    swapcontext(&host, &fibers[0]);
    free(stack);
  }
  REQUIRE(total == 300);
}

// A switch that the runtime cannot see.
__attribute__((naked, noinline)) static void switch_stacks(void** from, void* to) {
  __asm__(
      "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, (%rdi); mov %rsi, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

static void *host_stack, *own_stack;

static NOINLINE void dive_and_switch(int depth, void** from, void** to) {
  volatile int local[2] = {depth};
  void* volatile block = malloc(1);
  depth == 0 ? switch_stacks(from, *to) : dive_and_switch(depth - 1, from, to);
  REQUIRE(local[depth & 0] == depth);
  free(block);
}

static void run_own_fiber(void) {
  for (int round = 0;; round++) dive_and_switch(round % 7, &own_stack, &host_stack);
}

CASE(clean_own_switch) {
  static void* stack[STACK_SIZE / 8] __attribute__((aligned(16)));
  stack[STACK_SIZE / 8 - 2] = run_own_fiber;
  own_stack = &stack[STACK_SIZE / 8 - 8];
  for (int round = 0; round < 1000; round++) dive_and_switch(round % 5, &host_stack, &own_stack);
}

static volatile int raced;

static NOINLINE void write_in_fiber(void) { raced = 1; }

static NOINLINE void yield_then_write(void) {
  swapcontext(&fibers[0], &host);
  write_in_fiber();
  swapcontext(&fibers[0], &host);
}

static void resume_fiber(void) {
  swapcontext(&host, &fibers[0]);
  pass_turn(1);
}

// CHECK: Previous write of size 4 {{.*}} by thread T1
// CHECK-NEXT: in write_in_fiber
// CHECK: #1 {{.*}} in yield_then_write
// CHECK-EMPTY:
CASE(wrong_in_a_moved_fiber) {
  static char stack[STACK_SIZE];
  makecontext(prepare(&fibers[0], stack, NULL), yield_then_write, 0);
  swapcontext(&host, &fibers[0]);
  pthread_t other = start(resume_fiber);
  await_turn(1);
  raced = 2;
  join(other);
}

static void read_after_jump(void) {
  if (sigsetjmp(landing, 0) == 0) jump_from(2);
  total = *(volatile int*)escaped;
}

// CHECK-LABEL: case wrong_after_a_jump_in_a_fiber
// CHECK: stack-use-after-return
// CHECK: 'local' of jump_from
CASE(wrong_after_a_jump_in_a_fiber) {
  static char stack[STACK_SIZE];
  makecontext(prepare(&fibers[0], stack, &host), read_after_jump, 0);
  swapcontext(&host, &fibers[0]);
}
