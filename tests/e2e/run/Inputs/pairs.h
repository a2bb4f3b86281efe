// What the bugs that pairs.py plants work with.
#include <dlfcn.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <vector>

extern int built_late;
inline char* volatile block;
inline const char* volatile library;
inline volatile size_t zero, eight = 8, huge = size_t{1} << 60;
inline volatile int sink, largest = __INT_MAX__;
inline char table[8];
inline pthread_t thread;
inline pthread_mutex_t locks[2];
inline void (*volatile entry)();  // of the bug that this process is to make
inline int entries, helper_id;
inline thread_local volatile int steps;  // counted after each, so that none ends in a tail call

inline bool is_first_entry() { return __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED) == 0; }

inline void* rest(void*) {
  __atomic_store_n(&helper_id, gettid(), __ATOMIC_RELAXED);
  return nullptr;
}

inline void* enter_and_rest(void*) {
  entry();
  return rest(nullptr);
}

// Without ordering anything.
inline void wait_for_thread_end() {
  while (__atomic_load_n(&helper_id, __ATOMIC_RELAXED) == 0) usleep(100);
  while (tgkill(getpid(), __atomic_load_n(&helper_id, __ATOMIC_RELAXED), 0) == 0) usleep(100);
}

inline void enter_in_thread() {
  pthread_create(&thread, nullptr, enter_and_rest, nullptr);
  pthread_detach(thread);
  wait_for_thread_end();
}

inline void enter_in_handler() {
  signal(SIGALRM, reinterpret_cast<void (*)(int)>(entry));
  free(block = static_cast<char*>(malloc(1)));
  // It waits outside the runtime, which would put the handler off.
  const int steps_before = steps;
  ualarm(20000, 0);
  while (steps == steps_before) continue;
}
