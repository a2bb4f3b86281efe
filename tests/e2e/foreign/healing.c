// What foreign code writes counts as initialised, and what it leaves alone does not.
// RUN: %gcc -O2 -fPIC -c %S/Inputs/writers.c -o %t.o && rm -f %t.a && ar rc %t.a %t.o && %gcc -shared %t.o -o %t.so
// RUN: %cc -O1 -c %s -o %t.main.o
// RUN: %cc %t.main.o %t.a -o %t && %t
// RUN: %cc %t.main.o %t.so -o %t && env OMNISAN_OPTIONS=fill_pattern=3 %t
// RUN: %status 66 %t margin 2>&1 | FileCheck %s
#include <sanitizer/msan_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct Pair {
  long first, second;
};
void copy_bytes(void* base, size_t offset, const void* from, size_t size);
void copy_in_assembly(void* to, const void* from, size_t size);
int call_back(int (*callback)(const int*, struct Pair, ...));

#define NOINLINE __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : exit((printf("line %d: %s\n", __LINE__, #condition), 1)))

enum { kMargin = 3, kSize = 200 };
static volatile int sink;
static uint64_t seed = 1;

static unsigned draw(unsigned bound) {
  seed = seed * 6364136223846793005 + 1442695040888963407;
  return (seed >> 33) % bound;
}

static int is_set(const void* byte) { return __msan_test_shadow(byte, 1) == -1; }

static unsigned char value_of(const unsigned char* unset) {
  volatile unsigned char copy[1] = {*unset};
  __msan_unpoison(copy, 1);
  return copy[0];
}

// Returns whether the write changed nothing, which is the one case that healing cannot see.
NOINLINE static int write_at_random(unsigned char* block, size_t size) {
  unsigned char bytes[kSize];
  const size_t offset = draw(kSize - size + 1);
  int is_invisible = 1;
  for (size_t index = 0; index < size; ++index) {
    bytes[index] = draw(256);
    is_invisible &= bytes[index] == value_of(block + offset + index);
  }
  copy_bytes(block, offset, bytes, size);
  // In any order, since each look heals.
  for (size_t step = 0, start = draw(kSize); step < kSize; ++step) {
    const size_t index = (start + step * 7) % kSize;
    if (index >= offset && index < offset + size) {
      if (!is_invisible && block[index] == 42) sink = 1;
    } else if (index >= kMargin && (index + kMargin < offset || index >= offset + size + kMargin)) {
      CHECK(!is_set(block + index));
    }
  }
  return is_invisible;
}

static void random_writes(void) {
  int invisible = 0;
  for (int round = 0; round < 6000; ++round) {
    unsigned char local[kSize];
    unsigned char* block = malloc(kSize);
    // A shifted copy of unset bytes no longer has the pattern, and so has witnesses.
    if (round % 3 == 2) memcpy(block, local + 1, kSize - 1);
    invisible += write_at_random(round % 3 == 0 ? local : block, 1 + draw(round % 2 == 0 ? 4 : kSize));
    free(block);
  }
  CHECK(invisible < 10);
}

// How often a short write, far behind the pointer that was handed over, stays unseen.
static void print_rates(void) {
  for (size_t size = 1; size <= 4; ++size) {
    int unseen = 0;
    for (int round = 0; round < 1000000; ++round) {
      unsigned char block[32];
      const unsigned char bytes[] = {draw(256), draw(256), draw(256), draw(256)};
      const size_t offset = 8 + draw(16);
      copy_bytes(block, offset, bytes, size);
      unseen += __msan_test_shadow(block + offset, size) != -1;
    }
    printf("%zu bytes: %d of 1000000 unseen\n", size, unseen);
  }
}

NOINLINE static void other_writers(void) {
  long by_assembly, by_kernel[2];
  copy_in_assembly(&by_assembly, "assembly", 8);
  syscall(SYS_clock_gettime, 0, by_kernel);
  CHECK(by_assembly != 0 && by_kernel[0] > 0 && by_kernel[1] >= 0);
}

NOINLINE static void writes_that_change_nothing(void) {
  unsigned char byte[16];
  const unsigned char pattern = value_of(byte);
  copy_bytes(byte, 0, &pattern, 1);
  CHECK(byte[0] == pattern && !is_set(byte + kMargin));

  struct {
    long before;
    unsigned char ours : 1, theirs : 1;
  } flags;
  flags.ours = 1;
  const unsigned char same = value_of((unsigned char*)&flags + 8);
  copy_bytes(&flags, 8, &same, 1);
  CHECK(flags.theirs == (same >> 1 & 1));
}

NOINLINE static void reused_memory(void) {
  unsigned char pooled[32];
  memset(pooled, 7, 16);
  __msan_allocated_memory(pooled, sizeof pooled);
  CHECK(__msan_test_shadow(pooled, sizeof pooled) == 16);
  __msan_poison(pooled, 16);
  CHECK(!is_set(pooled + 8));
  copy_bytes(pooled, 8, "x", 1);
  CHECK(pooled[8] == 'x' && !is_set(pooled + 9 + kMargin));
}

NOINLINE static void end_of_mapping(void) {
  unsigned char* pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  __msan_poison(pages, 8192);
  mprotect(pages + 4096, 4096, PROT_NONE);
  copy_bytes(pages, 4092, "last", 4);
  CHECK(pages[4095] == 't');
  munmap(pages, 8192);
}

static jmp_buf target;

NOINLINE void jump_with_unset_frame(struct Pair unset, ...) {
  char bytes[4096];
  sink = is_set(bytes) + is_set(&unset);
  longjmp(target, 1);
}

static int use_arguments(const int* numbers, struct Pair pair, ...) {
  va_list list;
  va_start(list, pair);
  for (int index = 0; index < 256; ++index) CHECK(numbers[index] == index);
  for (int number = 3; number <= 7; ++number) CHECK(va_arg(list, int) == number);
  va_end(list);
  return pair.first + pair.second == 3;
}

NOINLINE static void stack_and_arguments_after_jump(void) {
  struct Pair* volatile unset = malloc(sizeof *unset);
  if (setjmp(target) == 0) jump_with_unset_frame(*unset, *unset);
  CHECK(call_back(use_arguments));
  free(unset);
}

NOINLINE static void read_beyond_margin(void) {
  unsigned char bytes[32];
  copy_bytes(bytes, 8, "four", 4);
  if (bytes[11 + kMargin] == 1) sink = 1;
  // CHECK-NOT: SUMMARY
  // CHECK: SUMMARY: OmniSanitizer: use-of-uninitialized-value {{.*}}healing.c:[[@LINE+1]]
  if (bytes[12 + kMargin] == 1) sink = 2;
}

int main(int count, char** arguments) {
  if (count > 1) return strcmp(arguments[1], "rates") == 0 ? print_rates() : read_beyond_margin(), 0;
  random_writes();
  other_writers();
  writes_that_change_nothing();
  reused_memory();
  end_of_mapping();
  stack_and_arguments_after_jump();
}
