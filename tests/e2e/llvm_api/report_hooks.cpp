// The hooks of GoogleTest's manual fail the test that has the finding, and can ask about the report.
// RUN: %cxx -fsanitize=signed-integer-overflow %s -lgtest -lgtest_main -o %t
// RUN: %status 66 %t 2>/dev/null | FileCheck %s
// CHECK: started
// CHECK: data-race of 2 accesses: a write of 4 bytes by thread 0 to a global, with a stack
// CHECK: FAILED ] Hooks.Races
// CHECK: signed-integer-overflow in line {{[1-9][0-9]$}}
// CHECK: FAILED ] Hooks.Overflows
// CHECK: OK ] Hooks.IsCorrect
// CHECK: finalized with 1
#include <gtest/gtest.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <thread>

extern "C" {

void* __tsan_get_current_report();
int __tsan_get_report_data(void*, const char**, int*, int*, int*, int*, int*, int*, int*, void**, size_t);
int __tsan_get_report_mop(void*, size_t, int*, void**, int*, int*, int*, void**, size_t);
int __tsan_get_report_loc(void*, size_t, const char**, void**, void**, size_t*, int*, int*, int*, void**, size_t);
void __ubsan_get_current_report_data(const char**, const char**, const char**, unsigned*, unsigned*, char**);

void __tsan_on_initialize() { std::puts("started"); }

int __tsan_on_finalize(int failed) {
  std::printf("finalized with %d\n", failed);
  return 0;
}

void __tsan_on_report() {
  void* report = __tsan_get_current_report();
  const char *kind, *place;
  int accesses, thread, size, writes, other;
  void *address, *frames[4];
  size_t place_size;
  __tsan_get_report_data(report, &kind, &other, &other, &accesses, &other, &other, &other, &other, frames, 4);
  __tsan_get_report_loc(report, 0, &place, &address, &address, &place_size, &other, &other, &other, frames, 4);
  __tsan_get_report_mop(report, 0, &thread, &address, &size, &writes, &other, frames, 4);
  FAIL() << kind << " of " << accesses << " accesses: a " << (writes != 0 ? "write" : "read") << " of " << size
         << " bytes by thread " << thread << " to a " << place << (frames[0] != nullptr ? ", with a stack" : "");
}

void __ubsan_on_report() {
  const char *check, *message, *file;
  unsigned line, column;
  char* address;
  __ubsan_get_current_report_data(&check, &message, &file, &line, &column, &address);
  FAIL() << check << " in line " << line;
}
}

volatile int number;

TEST(Hooks, Races) {
  std::atomic<bool> has_written{false};
  std::thread other([&] {
    number = 1;
    has_written.store(true, std::memory_order_relaxed);
  });
  while (!has_written.load(std::memory_order_relaxed)) std::this_thread::yield();
  number = 2;
  other.join();
}

TEST(Hooks, Overflows) { number = INT_MAX + number; }

TEST(Hooks, IsCorrect) { EXPECT_EQ(__tsan_get_current_report(), nullptr); }
