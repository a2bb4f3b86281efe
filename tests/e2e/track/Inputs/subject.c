// A program with known allocations. Its argument names a scenario, which stops wherever a test is to look at it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <omnisan/track.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

enum { kThreads = 16, kBlocks = 3000, kMiB = 1 << 20 };

static char** arguments;
static _Thread_local void* volatile kept;

// Prints the process's id, and goes on when the test sends a byte.
static void stop(void) {
  char text[16];
  const int length = snprintf(text, sizeof text, "%d\n", getpid());
  REQUIRE(write(STDOUT_FILENO, text, length) == length);
  if (read(STDIN_FILENO, text, 1) != 1) exit(0);
}

static void run_threads(void* (*function)(void*)) {
  pthread_t threads[kThreads];
  for (uintptr_t index = 0; index < kThreads; ++index) pthread_create(&threads[index], NULL, function, (void*)index);
  for (int index = 0; index < kThreads; ++index) pthread_join(threads[index], NULL);
}

static void wait_for(pid_t child) {
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void* blocks[kThreads][kBlocks];

// Block i has 1 + 7i % 2000 bytes, and comes from each kind of function in turn.
static void* allocate_blocks(void* thread) {
  OMNISAN_TAG_SCOPE("workers");
  for (size_t index = 0; index < kBlocks; ++index) {
    void** block = &blocks[(uintptr_t)thread][index];
    const size_t size = 1 + 7 * index % 2000;
    switch (index % 5) {
      case 0: *block = malloc(size); break;
      case 1: *block = calloc(size, 1); break;
      case 2: *block = realloc(malloc(10), size); break;
      case 3: *block = memalign(64, size); break;
      default: REQUIRE(posix_memalign(block, 32, size) == 0);
    }
  }
  return NULL;
}

static void* free_even_blocks_of_neighbour(void* thread) {
  for (size_t index = 0; index < kBlocks; index += 2) free(blocks[((uintptr_t)thread + 1) % kThreads][index]);
  return NULL;
}

static void threads(void) {
  run_threads(allocate_blocks);
  stop();
  run_threads(free_even_blocks_of_neighbour);
  stop();
}

static atomic_bool finished;

static void* churn(void* unused) {
  OMNISAN_TAG_SCOPE("churn");
  while (!finished) {
    void* volatile block = malloc(1000);
    free(block);
  }
  return unused;
}

// Forks while other threads are busy. The last child frees 40 of its parent's 100 blocks, and makes one.
static void forks(void) {
  pthread_t busy[3];
  for (int index = 0; index < 3; ++index) pthread_create(&busy[index], NULL, churn, NULL);
  OMNISAN_TAG_SCOPE("family");
  for (int index = 0; index < 100; ++index) blocks[0][index] = malloc(100);
  for (int round = 10; round >= 0; --round) {
    const pid_t child = fork();
    if (child == 0) {
      for (int index = 0; index < 40; ++index) free(blocks[0][index]);
      kept = malloc(5000);
      if (round == 0) stop();
      _exit(0);
    }
    if (round == 0) finished = 1;
    wait_for(child);
  }
  for (int index = 0; index < 3; ++index) pthread_join(busy[index], NULL);
  // Without the fork handlers, a child is not tracked and leaves its parent's figures alone.
  const pid_t bare = _Fork();
  if (bare == 0) {
    kept = malloc(7777);
    _exit(0);
  }
  wait_for(bare);
  stop();
}

// Each library in turn makes 10 blocks and is unloaded. The next takes its addresses.
static void plugins(void) {
  for (char** path = arguments + 2; *path != NULL; ++path) {
    void* library = dlopen(*path, RTLD_NOW);
    REQUIRE(library != NULL);
    void* (*make)(void) = (void* (*)(void))dlsym(library, "make");
    for (int index = 0; index < 10; ++index) kept = make();
    dlclose(library);
  }
  stop();
}

NOINLINE static char* reserve(size_t size) {
  char* volatile pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages;
}

static void mappings(void) {
  const unsigned outer = omnisan_tag_enter("touched");
  char* pages = reserve(64 * kMiB);
  omnisan_tag_enter("only read");
  const volatile char* neighbour = reserve(8 * kMiB);
  omnisan_tag_leave(outer);
  memset(pages, 1, 16 * kMiB);
  for (int at = 0; at < 8 * kMiB; at += 4096) (void)neighbour[at];
  stop();
  REQUIRE(munmap(pages + 4 * kMiB, 2 * kMiB) == 0);
  REQUIRE(munmap(pages + 1, kMiB) == -1 && errno == EINVAL);
  REQUIRE(mremap(pages, 4 * kMiB, 32 * kMiB, 0) == MAP_FAILED);
  stop();
  REQUIRE(mremap(pages, 4 * kMiB, 32 * kMiB, MREMAP_MAYMOVE) != MAP_FAILED);
  stop();
}

static pthread_barrier_t barrier;

static void* fill_stack(void* unused) {
  volatile char deep[kMiB];
  for (int at = 0; at < kMiB; at += 4096) deep[at] = 1;
  kept = malloc(100000);
  if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) stop();
  pthread_barrier_wait(&barrier);
  return deep[0] == 1 ? unused : NULL;
}

static void stacks(void) {
  static char zeroed[4 * kMiB];
  kept = memset(zeroed, 1, sizeof zeroed);
  kept = memset(malloc(8 * kMiB), 1, 8 * kMiB);
  pthread_barrier_init(&barrier, NULL, kThreads);
  run_threads(fill_stack);
  stop();
}

static inline __attribute__((always_inline)) void* make_entry(size_t size) { return memset(malloc(size), 1, size); }

NOINLINE static void fill_cache(int count) {
  for (int index = 0; index < count; ++index) kept = make_entry(1000);
}

NOINLINE static void burst(void) {
#pragma nounroll
  for (int index = 0; index < 50; ++index) blocks[0][index] = malloc(100000);
  for (int index = 0; index < 50; ++index) free(((void* volatile*)blocks[0])[index]);
}

NOINLINE static void scratch(void) {
  for (volatile int index = 0; index < 700; ++index) free(kept = strdup("0123456789"));
}

// Two rounds, of 100 and of 2,000 entries. The peak is in the first.
static void sites(void) {
  OMNISAN_TAG_SCOPE("<b>sites</script>");
  for (volatile int round = 0; round < 2; ++round) {
    fill_cache(round == 0 ? 100 : 2000);
    if (round == 0) burst();
    if (round == 0) scratch();
    stop();
  }
}

static void pools(void) {
  char* arena = malloc(10000);
  omnisan_pool_allocated("chunks", arena, 10000);
  for (int index = 0; index < 100; ++index) omnisan_pool_allocated("nodes", arena + 100 * index, 100);
  omnisan_pool_freed("nodes", arena);
  stop();
  omnisan_pool_cleared("nodes", arena, 5000);
  stop();
}

static void failures(void) {
  OMNISAN_TAG_SCOPE("failures");
  volatile size_t huge = SIZE_MAX / 2;
  kept = malloc(300);
  void* volatile failed = realloc(kept, huge);
  REQUIRE(failed == NULL && (failed = malloc(huge)) == NULL && (failed = calloc(huge, 4)) == NULL);
  REQUIRE(malloc_usable_size(kept) < 330 && dlerror() == NULL);
  stop();
  free(kept);
  stop();
}

NOINLINE static void on_signal(int number) { kept = malloc(1110 + number); }
NOINLINE static void in_fiber(void) { kept = malloc(2222); }

NOINLINE static void realigned(int size) {
  _Alignas(64) volatile char aligned[64] = {0};
  volatile char varying[size];
  varying[0] = aligned[0];
  kept = malloc(3333 + varying[0]);
}

NOINLINE static void odd_frames(void) {
  signal(SIGHUP, on_signal);
  raise(SIGHUP);
  // The fiber's stack ends at a page that cannot be read.
  char* stack = reserve(kMiB + 4096);
  mprotect(stack + kMiB, 4096, PROT_NONE);
  ucontext_t back;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = kMiB};
  fiber.uc_link = &back;
  makecontext(&fiber, in_fiber, 0);
  swapcontext(&back, &fiber);
  for (volatile int size = 10; size < 3000; size *= 10) realigned(size);
  stop();
}

static void steady(void) {
  for (;;) {
    for (int index = 0; index < 200000; ++index) {
      void** slot = &blocks[0][index % kBlocks];
      free(*slot);
      *slot = malloc(index % 1000);
    }
    stop();
  }
}

int main(int count, char** words) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"threads", threads},       {"forks", forks},  {"plugins", plugins}, {"mappings", mappings},
                   {"stacks", stacks},         {"sites", sites},  {"pools", pools},     {"failures", failures},
                   {"odd_frames", odd_frames}, {"steady", steady}};
  arguments = words;
  for (size_t index = 0; count > 1 && index < sizeof scenarios / sizeof *scenarios; ++index) {
    if (strcmp(words[1], scenarios[index].name) == 0) scenarios[index].run();
  }
  return 0;
}
