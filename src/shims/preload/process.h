// The preload's view of its process: the tracker, and the allocator that it stands in front of.
#pragma once

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "track/tracker.h"

// What pthread_atfork calls.
extern "C" int __register_atfork(void (*before)(), void (*in_parent)(), void (*in_child)(), void* module);

namespace omnisan::preload {

// The C functions that ours hide.
// clang-format off
#define OMNISAN_HIDDEN_FUNCTIONS(X)                                                                           \
  X(malloc) X(free) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(posix_memalign) X(valloc) X(pvalloc)  \
  X(mmap) X(munmap) X(mremap) X(mprotect) X(pkey_mprotect)                                                    \
  X(pthread_create) X(__register_atfork) X(dlclose) X(_exit)
// clang-format on

// All are looked up at the start: a later lookup would take the loader's lock and replace the program's dlerror.
struct HiddenFunctions {
#define OMNISAN_DECLARE_POINTER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  OMNISAN_HIDDEN_FUNCTIONS(OMNISAN_DECLARE_POINTER)
};

extern HiddenFunctions next;

struct Process {
  std::atomic<bool> started{false};
  bool allocator_is_glibc = false;
  bool heap_is_seen = false;  // false if the executable or the sanitizer has malloc to itself
  Range allocator;            // the module that supplies malloc
  track::Tracker tracker;
};

extern Process process;

void start_process();

// Other libraries' constructors run before ours, so any entry point may be the first. Each calls this before `next`.
OMNISAN_INLINE track::Tracker& tracker() {
  if (!process.started.load(std::memory_order_relaxed)) [[unlikely]]
    start_process();
  return process.tracker;
}

// Finds the C++ operators that ours hide. Part of start_process.
void find_next_operators();

}  // namespace omnisan::preload
