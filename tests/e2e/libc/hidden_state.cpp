// State that the C and C++ libraries keep to themselves races like any other, unless they guard it.
// RUN: %cxx -O0 %s -o %t && %status 66 %t 2>&1 | grep 'SUMMARY\|done' | FileCheck %s --implicit-check-not=SUMMARY
// RUN: %cxx -O2 %s -o %t && %status 66 %t 2>&1 | grep 'SUMMARY\|done' | FileCheck %s --implicit-check-not=SUMMARY
#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <iostream>
#include <mutex>
#include <sstream>
#include <thread>

namespace {

// Nothing but timing orders the two.
template <typename First, typename Second>
void one_after_the_other(const char* name, First first, Second second) {
  std::atomic<bool> has_run{false};
  std::thread other([&] {
    first();
    has_run.store(true, std::memory_order_relaxed);
  });
  while (!has_run.load(std::memory_order_relaxed)) std::this_thread::yield();
  second();
  other.join();
  std::cerr << name << " done\n";
}

template <typename Action>
void twice(const char* name, Action action) {
  one_after_the_other(name, action, action);
}

class GuardedBuffer : public std::stringbuf {
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    const std::lock_guard locked(lock_);
    return std::stringbuf::xsputn(text, size);
  }

  std::mutex lock_;
};

thread_local volatile long number;
const time_t kNoon = 43200;

void split() {
  char text[] = "a b";
  number = *std::strtok(text, " ");
}

void change_in_child() {
  if (fork() == 0) _exit(setenv("NAME", "child", 1));
  int status = 1;
  if (wait(&status) < 0 || status != 0) std::abort();
}

}  // namespace

int main() {
  const auto look = [] { number = std::getenv("NAME") != nullptr; };
  twice("setenv", [] { setenv("NAME", "value", 1); });
  twice("getenv", look);
  one_after_the_other("fork", look, change_in_child);
  twice("rand", [] { number = std::rand(); });
  twice("cout", [] { std::cout << 1 << std::endl; });
  std::ofstream nowhere;
  nowhere << "this makes it fail";
  twice("failed stream", [&] { nowhere << 1; });
  GuardedBuffer buffer;
  std::ostream guarded(&buffer);
  twice("guarded stream", [&] { guarded.write("text", 4); });
  // CHECK: guarded stream done

  twice("strtok", split);
  // CHECK: SUMMARY: OmniSanitizer: data-race
  // CHECK-NEXT: strtok done
  twice("lrand48", [] { number = lrand48(); });
  // CHECK: SUMMARY: OmniSanitizer: data-race
  // CHECK-NEXT: lrand48 done
  twice("getpwuid", [] { number = getpwuid(0)->pw_gid; });
  // CHECK: SUMMARY: OmniSanitizer: data-race
  // CHECK-NEXT: getpwuid done
  one_after_the_other("time zone", [] { number = *std::ctime(&kNoon); }, [] { unsetenv("TZ"); });
  // CHECK: SUMMARY: OmniSanitizer: data-race
  // CHECK-NEXT: time zone done
  std::ofstream file("/dev/null");
  twice("file", [&] { file << "line\n"; });
  // CHECK: SUMMARY: OmniSanitizer: data-race
  // CHECK-NEXT: file done
  std::ostringstream text;
  one_after_the_other("str", [&] { text << 1.5; }, [&] { number = text.str().size(); });
  // CHECK: SUMMARY: OmniSanitizer: data-race
  // CHECK-NEXT: str done
}
