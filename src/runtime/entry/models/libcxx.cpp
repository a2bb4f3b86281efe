// The part of LLVM's C++ library that is prebuilt. Its locks would otherwise count as taken by foreign code. The rest
// repeats, for prebuilt callers, what its contracts say.
#include "entry/libc/threading/locks.h"
#include "entry/models/library_locks.h"
#include "sync/sync.h"

namespace omnisan {
namespace {

constinit LockTries shared_mutex_tries{};

void start_libcxx(const LinkedModule& library) {
  shared_mutex_tries = {function_in(library, "_ZNSt3__119__shared_mutex_base8try_lockEv"),
                        function_in(library, "_ZNSt3__119__shared_mutex_base15try_lock_sharedEv")};
}

constinit ModelledLibrary libcxx{"^libc++.so", &OMNISAN_WITHOUT_MODEL(libcxx), start_libcxx};

// After an error the library meets the same one, and throws.
uptr lock_standard_mutex(const ModelledCall& call) {
  return lock_mutex(call.caller, pointer_to<pthread_mutex_t>(call.arguments[0])) == 0 ? 0 : call.forward();
}

// A shared_mutex is a count of readers, behind a mutex and two conditions. That mutex would order the readers.
constexpr Ignores kInnerMutex{.synchronization = 1};

uptr count_of_shared_mutex(uptr object) { return object + sizeof(pthread_mutex_t) + 2 * sizeof(pthread_cond_t); }

struct OnceRoutine {
  uptr flag;
  void* argument;
  void (*routine)(void*);
};

void run_once_routine(const OnceRoutine* once) {
  once->routine(once->argument);
  in_runtime([&](Thread& thread) { release_at(thread, once->flag); });
}

uptr call_routine_once(ModelledCall& call) {
  uptr* word = call.arguments;
  const OnceRoutine once{word[0], pointer_to(word[1]), reinterpret_cast<void (*)(void*)>(word[2])};
  word[1] = address_of(&once);
  word[2] = address_of(&run_once_routine);
  return acquire_after(call, once.flag);
}

// The count is zero for the last owner.
uptr drop_weak_owner(const ModelledCall& call, uptr count) {
  const bool is_last = __atomic_load_n(pointer_to<uptr>(count), __ATOMIC_RELAXED) == 0;
  return is_last || call.caller.instrumented ? call.forward() : release_before(call, count);
}

}  // namespace

#define OMNISAN_LIBCXX(name, symbol, ...) OMNISAN_MODEL(libcxx, "std::" name, "_ZNSt3__1" symbol, __VA_ARGS__)

// clang-format off
OMNISAN_LIBCXX("mutex::lock", "5mutex4lockEv", lock_standard_mutex(call))
OMNISAN_LIBCXX("mutex::try_lock", "5mutex8try_lockEv", try_mutex(call.caller, pointer_to<pthread_mutex_t>(a)) == 0)
OMNISAN_LIBCXX("recursive_mutex::lock", "15recursive_mutex4lockEv", lock_standard_mutex(call))
OMNISAN_LIBCXX("recursive_mutex::try_lock", "15recursive_mutex8try_lockEv", try_mutex(call.caller, pointer_to<pthread_mutex_t>(a)) == 0)

OMNISAN_LIBCXX("shared_mutex::lock", "19__shared_mutex_base4lockEv", take_lock(call, count_of_shared_mutex(a), 0, shared_mutex_tries, kInnerMutex))
OMNISAN_LIBCXX("shared_mutex::lock_shared", "19__shared_mutex_base11lock_sharedEv", take_lock(call, count_of_shared_mutex(a), kSharedLock, shared_mutex_tries, kInnerMutex))
OMNISAN_LIBCXX("shared_mutex::try_lock", "19__shared_mutex_base8try_lockEv", try_to_lock(call, count_of_shared_mutex(a), 0, kInnerMutex))
OMNISAN_LIBCXX("shared_mutex::try_lock_shared", "19__shared_mutex_base15try_lock_sharedEv", try_to_lock(call, count_of_shared_mutex(a), kSharedLock, kInnerMutex))
OMNISAN_LIBCXX("shared_mutex::unlock", "19__shared_mutex_base6unlockEv", unlock(call, count_of_shared_mutex(a), kInnerMutex))
OMNISAN_LIBCXX("shared_mutex::unlock_shared", "19__shared_mutex_base13unlock_sharedEv", unlock(call, count_of_shared_mutex(a), kInnerMutex))

OMNISAN_LIBCXX("call_once", "11__call_onceERVmPvPFvS2_E", call_routine_once(call))
OMNISAN_LIBCXX("weak_ptr::reset", "19__shared_weak_count14__release_weakEv", drop_weak_owner(call, a + 16))
// clang-format on

}  // namespace omnisan
