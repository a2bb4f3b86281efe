// The stacks of threads, which glibc maps without going through mmap.
#include <pthread.h>

#include "platform/glibc/threads.h"
#include "shims/preload/process.h"

namespace omnisan::preload {
namespace {

using track::RegionKind;
using ThreadFunction = void* (*)(void*);

struct Start {
  ThreadFunction function;
  void* argument;
  usize stack_size;  // with its guard
};

constinit pthread_once_t key_once = PTHREAD_ONCE_INIT;
constinit pthread_key_t exit_key;

void make_exit_key() {
  pthread_key_create(&exit_key, [](void*) { process.tracker.stack_ended(pthread_self()); });
}

// pthread_getattr_np would allocate, and so give an arena to a thread that needs none. glibc puts a thread's
// descriptor in the last page of its stack.
void* run_thread(void* page) {
  const Start start = *static_cast<Start*>(page);
  unmap_pages(page, kPageSize);
  const uptr top = omnisan::glibc::end_of_own_stack();
  process.tracker.mapped({{top - start.stack_size, top}, 0, RegionKind::kStack});
  pthread_setspecific(exit_key, &exit_key);
  [[clang::musttail]] return start.function(start.argument);
}

// Zero if the program supplies the stack, which then is counted where it came from.
usize stack_size_of(const pthread_attr_t* attributes) {
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  const pthread_attr_t* chosen = attributes != nullptr ? attributes : &defaults;
  void* lowest = nullptr;
  usize size = 0;
  pthread_attr_getstack(chosen, &lowest, &size);
  const bool supplied = address_of(lowest) + size != 0;
  pthread_attr_getstacksize(chosen, &size);
  usize guard = 0;
  pthread_attr_getguardsize(chosen, &guard);
  pthread_attr_destroy(&defaults);
  return supplied ? 0 : round_down(size, kPageSize) + round_up(guard, kPageSize);
}

}  // namespace

OMNISAN_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, ThreadFunction function,
                                  void* argument) noexcept {
  if (!tracker().active()) return next.pthread_create(thread, attributes, function, argument);
  const usize stack_size = stack_size_of(attributes);
  auto* start = static_cast<Start*>(stack_size != 0 ? try_map_pages(kPageSize) : nullptr);
  if (start == nullptr) return next.pthread_create(thread, attributes, function, argument);
  pthread_once(&key_once, make_exit_key);
  *start = {function, argument, stack_size};
  const int error = next.pthread_create(thread, attributes, run_thread, start);
  if (error != 0) unmap_pages(start, kPageSize);
  return error;
}

}  // namespace omnisan::preload
