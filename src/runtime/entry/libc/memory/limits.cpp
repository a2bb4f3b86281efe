// The limits on the program's memory. Those on its addresses and its data are kept here, in place of the kernel.
#include <sys/resource.h>

#include <cerrno>

#include "entry/interpose.h"
#include "entry/libc/signals.h"
#include "entry/out_parameters.h"
#include "heap/allowance.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

constinit SpinLock<LockRank::kLimits> limits_lock;
constinit std::optional<rlimit> address_limit OMNISAN_GUARDED_BY(limits_lock);
constinit std::optional<rlimit> data_limit OMNISAN_GUARDED_BY(limits_lock);

// Returns zero or the error number.
int change_kept_limit(int resource, const std::optional<rlimit>& wanted, rlimit& previous) {
  const InRuntime inside;
  const Locked locked(limits_lock);
  std::optional<rlimit>& kept = resource == RLIMIT_AS ? address_limit : data_limit;
  kernel::prlimit64(0, resource, nullptr, &previous);
  previous = kept.value_or(previous);
  if (!wanted) return 0;
  if (wanted->rlim_cur > wanted->rlim_max) return EINVAL;
  if (wanted->rlim_max > previous.rlim_max && kernel::geteuid() != 0) return EPERM;
  if (!is_own_process()) return 0;
  kept = wanted;
  constexpr rlimit kNone{RLIM_INFINITY, RLIM_INFINITY};
  allowance.set_limit(std::min(address_limit.value_or(kNone).rlim_cur, data_limit.value_or(kNone).rlim_cur));
  return 0;
}

// The first thread's stack may now grow as far as the limit, which the other mappings leave room for up to a point.
void follow_stack_limit(usize limit) {
  in_runtime([&](Thread&) {
    thread_registry.for_each([&](Thread& thread) {
      Range& stack = thread.machine_stack;
      if (thread.id == 0) stack.begin = std::min(stack.begin, stack.end - std::min(limit, kGiB));
    });
  });
}

int change_limit(pid_t process, int resource, const rlimit* wanted, rlimit* previous) {
  const bool is_own = process == 0 || process == process_id();
  const std::optional<rlimit> copy = wanted != nullptr ? std::optional(*wanted) : std::nullopt;
  rlimit before{};
  const int error = is_own && (resource == RLIMIT_AS || resource == RLIMIT_DATA)
                        ? change_kept_limit(resource, copy, before)
                        : static_cast<int>(-kernel::prlimit64(process, resource, wanted, &before));
  if (error != 0) {
    errno = error;
    return -1;
  }
  if (is_own && resource == RLIMIT_STACK && copy) follow_stack_limit(copy->rlim_cur);
  give_result(previous, before);
  return 0;
}

}  // namespace

#define OMNISAN_LIMIT_FUNCTIONS(suffix)                                                                       \
  OMNISAN_DEFINE(int, prlimit##suffix, pid_t process, int resource, const rlimit* wanted, rlimit* previous) { \
    return change_limit(process, resource, wanted, previous);                                                 \
  }                                                                                                           \
  OMNISAN_DEFINE(int, setrlimit##suffix, int resource, const rlimit* wanted) {                                \
    return change_limit(0, resource, wanted, nullptr);                                                        \
  }                                                                                                           \
  OMNISAN_DEFINE(int, getrlimit##suffix, int resource, rlimit* present) {                                     \
    return change_limit(0, resource, nullptr, present);                                                       \
  }

OMNISAN_LIMIT_FUNCTIONS()
OMNISAN_LIMIT_FUNCTIONS(64)

}  // namespace omnisan
