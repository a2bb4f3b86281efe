// The ways to a new process that pass the C library's fork handlers by.
#include <sched.h>

#include "entry/interpose.h"
#include "entry/libc/fork.h"
#include "entry/libc/threading/lookout.h"
#include "platform/linux/forks.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

struct CloneStart {
  int (*function)(void*);
  void* argument;
};

// The child finds `start` in its copy of the parent's stack.
int run_cloned_process(void* start) {
  finish_fork(true);
  const auto [function, argument] = *static_cast<CloneStart*>(start);
  return exit_status_for(function(argument));
}

}  // namespace

// It is variadic in the C library, which on x86-64 makes no difference.
OMNISAN_INTERPOSE(int, clone, int (*function)(void*), void* stack, int flags, void* argument, pid_t* parents_id,
                  void* storage, pid_t* childs_id) {
  const auto real = [&](int (*first)(void*), void* its_argument) {
    return OMNISAN_REAL(clone)(first, stack, flags, its_argument, parents_id, storage, childs_id);
  };
  current_thread();
  if (function == nullptr || (flags & (CLONE_VM | CLONE_SETTLS)) != 0) {
    // A child that has borrowed this thread leaves the top on its own stack.
    const uptr top = __omnisan_thread.top;
    const int child = real(function, argument);
    if ((flags & CLONE_VFORK) != 0) __omnisan_thread.top = top;
    return child;
  }
  CloneStart start{function, argument};
  prepare_for_fork();
  const int child = real(run_cloned_process, &start);
  finish_fork(false);
  return child;
}

OMNISAN_INTERPOSE(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_futex && may_watch_futex({number, {uptr(a), uptr(b), uptr(c), uptr(d)}})) {
    return wait_under_watch({Wait::Kind::kFutex, OMNISAN_CALLER(), static_cast<uptr>(a)},
                            [&] { return OMNISAN_REAL(syscall)(number, a, b, c, d, e, f); });
  }
  if (!is_plain_fork(number, a, b)) [[clang::musttail]]
    return OMNISAN_REAL(syscall)(number, a, b, c, d, e, f);
  prepare_for_fork();
  const long child = OMNISAN_REAL(syscall)(number, a, b, c, d, e, f);
  finish_fork(child == 0);
  return child;
}

OMNISAN_INTERPOSE(pid_t, _Fork) {
  prepare_for_fork();
  const pid_t child = OMNISAN_REAL(_Fork)();
  finish_fork(child == 0);
  return child;
}

}  // namespace omnisan
