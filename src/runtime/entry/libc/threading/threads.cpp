// Creating, joining and naming threads.
#include "entry/libc/threading/threads.h"

#include <pthread.h>
#include <sys/prctl.h>

#include <cerrno>
#include <cstdlib>

#include "address/thread_locals.h"
#include "entry/interpose.h"
#include "entry/libc/faults.h"
#include "entry/libc/signals.h"
#include "entry/libc/threading/c11.h"
#include "entry/libc/threading/lookout.h"
#include "entry/libc/threading/waiting.h"
#include "entry/tracking.h"
#include "explore/explore.h"
#include "leak/roots.h"
#include "lifetime/locals.h"
#include "lifetime/threads.h"
#include "locks/dead_holders.h"
#include "platform/glibc/threads.h"
#include "sync/libraries.h"
#include "sync/sync.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

constinit pthread_key_t exit_key;
constinit std::atomic<bool> has_exit_key{false};

using Routine = void* (*)(void*);

struct Launch {
  Routine routine;
  void* argument;
  Thread* thread;
  Range given_stack;  // empty if the C library makes it
  usize stack_size;
  std::optional<u64> signal_mask;
  Worker worker = next_worker;
};

constinit PerThread<Vector<uptr>> released_at_exit;

constinit std::atomic<bool> has_exit_begun{false};

// The first thread is mostly made after the libraries have started, so this handler runs before their destructors.
void watch_for_exit() {
  static constinit std::atomic<bool> is_watching{false};
  if (!is_watching.exchange(true)) on_exit([](int, void*) { has_exit_begun = true; }, nullptr);
}

// A detached thread that ends during the exit might as well still run, and a library that has deleted its keys by then
// has not freed their values.
void keep_storage_if_exiting(const Thread& thread) {
  if (has_exit_begun && thread.detached) keep_own_storage_as_root();
}

// The destructors of keys run in the order of their creation, so this one runs before any library's. It then sets its
// value again, and so runs once more behind them.
void on_thread_exit(void* value) {
  if (value != &exit_key) return in_runtime(keep_storage_if_exiting);
  pthread_setspecific(exit_key, &has_exit_begun);
  in_runtime([](Thread& thread) {
    for (Vector<uptr>* names = released_at_exit.find(thread); names != nullptr && !names->empty();)
      release_at(thread, names->pop_back());
    abandon_functions(thread, thread.machine_stack);  // pthread_exit runs no exits of C functions
    release_held_locks(thread);
    note_thread_ending(thread);
    unguard_own_thread_locals();
    tracking::stack_ended();
    thread_registry.mark_exiting(thread);
    leave_a_lookout(thread);
    keep_storage_if_exiting(thread);
  });
}

void* run_thread(void* pointer) {
  const Launch launch = *static_cast<Launch*>(pointer);
  const Range stack = !launch.given_stack.empty()
                          ? launch.given_stack
                          : Range{glibc::end_of_own_stack() - launch.stack_size, glibc::end_of_own_stack()};
  enter(*launch.thread);
  destroy(static_cast<Launch*>(pointer));
  // An earlier thread may have had this stack.
  reset_memory({round_up(stack.begin, 8), round_down(stack.end, 8)});
  thread_registry.start(*launch.thread, pthread_self(), stack);
  if (launch.given_stack.empty()) tracking::stack_started(stack);
  enter_first_function(*launch.thread, address_of(launch.routine), launch.worker);
  guard_own_thread_locals();
  leave(*launch.thread);
  watch_thread();
  if (launch.signal_mask) set_signal_mask(*launch.signal_mask);
  return launch.routine(launch.argument);
}

// A shallow copy of the program's attributes, with a stack that has room for instrumented frames and for a report.
class Attributes {
 public:
  explicit Attributes(const pthread_attr_t* given) : owned_(given == nullptr) {
    if (owned_) {
      pthread_getattr_default_np(&value);
    } else {
      value = *given;
    }
    void* lowest = nullptr;
    usize given_size = 0;
    pthread_attr_getstack(&value, &lowest, &given_size);
    // glibc keeps the stack's end, which is null if the program gave none.
    if (address_of(lowest) + given_size != 0) {
      given_stack = {address_of(lowest), address_of(lowest) + given_size};
      return;
    }
    pthread_attr_getstacksize(&value, &stack_size);
    if (stack_size < kTiB)
      stack_size = round_up(stack_size + std::min(2 * stack_size, 64 * kMiB) + 128 * kKiB, kPageSize);
    pthread_attr_setstacksize(&value, stack_size);
  }
  ~Attributes() {
    if (owned_) pthread_attr_destroy(&value);
  }
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;

  bool detached() const {
    int state = 0;
    return pthread_attr_getdetachstate(&value, &state) == 0 && state == PTHREAD_CREATE_DETACHED;
  }

  bool has_signal_mask() const {
    sigset_t mask;
    return pthread_attr_getsigmask_np(&value, &mask) == 0;
  }

  pthread_attr_t value{};
  Range given_stack;
  usize stack_size = 0;

 private:
  bool owned_;
};

template <typename Join>
OMNISAN_INLINE int join_thread(Caller caller, pthread_t handle, void** result, Join real_join) {
  Thread* joined = nullptr;
  ThreadId id = 0;
  bool exists = true;
  in_runtime([&](Thread& thread) {
    exists = note_joining(thread, caller, handle);
    joined = thread_registry.find(handle);
    if (joined != nullptr) id = joined->id;
  });
  if (!exists) return ESRCH;
  const int error = real_join(joined != nullptr ? id : kNoThread);
  if (error != 0) return error;
  if (result != nullptr) clear_shadow({address_of(result), address_of(result + 1)});
  if (joined != nullptr) {
    in_runtime([&](Thread& thread) {
      note_joined(thread, caller, handle);
      if (is_exploring) explore::note_joined(thread, *joined);
      thread_registry.retire(*joined, id, &thread);
    });
  }
  return 0;
}

}  // namespace

void start_threads() {
  has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
  in_runtime([](Thread&) { guard_own_thread_locals(); });
  watch_thread();
}

void release_at_thread_exit(uptr address) {
  in_runtime([&](Thread& thread) { released_at_exit[thread].push_back(address); });
}

void watch_thread() {
  if (has_exit_key) pthread_setspecific(exit_key, &exit_key);
  prepare_for_faults(current_thread());
}

static int create_thread(Caller caller, pthread_t* handle, const pthread_attr_t* given, Routine routine,
                         void* argument);

OMNISAN_INTERPOSE(int, pthread_create, pthread_t* handle, const pthread_attr_t* given, Routine routine,
                  void* argument) {
  return create_thread(OMNISAN_CALLER(), handle, given, routine, argument);
}

// Its routine returns an int, which is all of the result that thrd_join looks at.
OMNISAN_DEFINE(int, thrd_create, pthread_t* handle, Routine routine, void* argument) {
  return c11_result(create_thread(OMNISAN_CALLER(), handle, nullptr, routine, argument));
}

static int create_thread(Caller caller, pthread_t* handle, const pthread_attr_t* given, Routine routine,
                         void* argument) {
  watch_for_exit();
  Attributes attributes(given);
  // No handler may run on the new thread before it has been set up.
  const AllSignalsBlocked blocked;
  Launch* launch = nullptr;
  {
    const InRuntime inside;
    const StackId stack = inside.thread.stack_id(caller);
    Thread& thread = thread_registry.create(&inside.thread, stack, attributes.detached());
    note_thread_created(thread, caller, stack, attributes.detached());
    if (is_exploring) explore::note_created(inside.thread, thread);
    launch = create<Launch>(Launch{routine, argument, &thread, attributes.given_stack, attributes.stack_size});
  }
  if (!attributes.has_signal_mask()) launch->signal_mask = blocked.previous;
  Thread& thread = *launch->thread;
  const ThreadId id = thread.id;

  // The new thread may free the place of its handle at once.
  if (is_program_memory(address_of(handle))) clear_shadow({address_of(handle), address_of(handle + 1)});
  const int error = OMNISAN_REAL(pthread_create)(handle, &attributes.value, run_thread, launch);
  const InRuntime inside;
  if (error != 0) {
    destroy(launch);
    thread_registry.retire(thread, id, nullptr);
  } else {
    thread_registry.set_handle(thread, id, handle);
  }
  return error;
}

OMNISAN_INTERPOSE(int, pthread_tryjoin_np, pthread_t handle, void** result) {
  return join_thread(OMNISAN_CALLER(), handle, result,
                     [&](ThreadId) { return OMNISAN_REAL(pthread_tryjoin_np)(handle, result); });
}

OMNISAN_INTERPOSE(int, pthread_timedjoin_np, pthread_t handle, void** result, const timespec* limit) {
  return join_thread(OMNISAN_CALLER(), handle, result,
                     [&](ThreadId) { return OMNISAN_REAL(pthread_timedjoin_np)(handle, result, limit); });
}

OMNISAN_INTERPOSE(int, pthread_clockjoin_np, pthread_t handle, void** result, clockid_t clock, const timespec* limit) {
  return join_thread(OMNISAN_CALLER(), handle, result,
                     [&](ThreadId) { return OMNISAN_REAL(pthread_clockjoin_np)(handle, result, clock, limit); });
}

static int join_without_limit(Caller caller, pthread_t handle, void** result) {
  return join_thread(caller, handle, result, [&](ThreadId id) {
    const auto join_by = [&](const timespec* limit) {
      return OMNISAN_REAL(pthread_clockjoin_np)(handle, result, CLOCK_MONOTONIC, limit);
    };
    return options.detect_deadlocks ? wait_watchfully(caller, {.thread = id}, join_by) : join_by(nullptr);
  });
}

OMNISAN_DEFINE(int, pthread_join, pthread_t handle, void** result) {
  return join_without_limit(OMNISAN_CALLER(), handle, result);
}

OMNISAN_DEFINE(int, thrd_join, pthread_t handle, int* result) {
  void* whole = nullptr;
  const int error = join_without_limit(OMNISAN_CALLER(), handle, &whole);
  if (error == 0 && result != nullptr) {
    *result = static_cast<int>(address_of(whole));
    clear_shadow({address_of(result), address_of(result + 1)});
  }
  return c11_result(error);
}

static int detach_thread(Caller caller, pthread_t handle);

OMNISAN_INTERPOSE(int, pthread_detach, pthread_t handle) { return detach_thread(OMNISAN_CALLER(), handle); }

static int detach_thread(Caller caller, pthread_t handle) {
  bool exists = true;
  // First, since afterwards the handle may be another thread's.
  in_runtime([&](Thread& thread) {
    exists = note_detaching(thread, caller, handle);
    thread_registry.detach(handle);
  });
  return exists ? OMNISAN_REAL(pthread_detach)(handle) : ESRCH;
}

OMNISAN_DEFINE(int, thrd_detach, pthread_t handle) { return c11_result(detach_thread(OMNISAN_CALLER(), handle)); }

OMNISAN_INTERPOSE(int, pthread_setname_np, pthread_t handle, const char* name) {
  const int error = OMNISAN_REAL(pthread_setname_np)(handle, name);
  if (error == 0) in_runtime([&](Thread&) { thread_registry.set_name(handle, name); });
  return error;
}

// It is variadic in the C library, which on x86-64 makes no difference.
OMNISAN_INTERPOSE(int, prctl, int operation, uptr first, uptr second, uptr third, uptr fourth) {
  const int result = OMNISAN_REAL(prctl)(operation, first, second, third, fourth);
  char name[16] = {};  // as the kernel has cut it
  if (result == 0 && operation == PR_SET_NAME && kernel::prctl(PR_GET_NAME, name) == 0) {
    in_runtime([&](Thread& thread) { thread_registry.set_name(thread.handle, name); });
  }
  return result;
}

}  // namespace omnisan
