// The exec functions. A process that has had a finding must end with a status that says so, which the new program would
// not give. So the new program then runs in a child, and this process stays behind to pass on signals and to end.
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>

#include "base/function_ref.h"
#include "base/log.h"
#include "entry/interpose.h"
#include "entry/libc/signals.h"
#include "leak/stopped_threads.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

using Words = char* const*;

constexpr u64 bit_of_signal(int number) { return u64{1} << (number - 1); }

// Those of job control have to stop this process too.
constexpr u64 kRelayedSignals = ~(bit_of_signal(SIGTSTP) | bit_of_signal(SIGTTIN) | bit_of_signal(SIGTTOU));

[[noreturn]] void relay_until_end_of(long child) {
  // A pipe must end when the new program closes it.
  if (failed(kernel::close_range(0, ~0U, 0))) {
    for (int descriptor = 0; descriptor < FD_SETSIZE; ++descriptor) kernel::close(descriptor);
  }
  // No signal tells of the child's end if the program ignores SIGCHLD.
  const timespec patience{0, 100'000'000};
  while (kernel::wait4(child, nullptr, WNOHANG | __WALL, nullptr) == 0) {
    siginfo_t info{};
    const long number = kernel::rt_sigtimedwait(&kRelayedSignals, &info, &patience, sizeof kRelayedSignals);
    // What a terminal sends has reached the child already.
    const bool is_from_terminal = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (number > 0 && number != SIGCHLD && !is_from_terminal) kernel::kill(child, number);
  }
  exit_process(exit_status_for(0));
}

// The other threads would have ended with the exec.
[[noreturn]] void stay_behind(long child) OMNISAN_LOCKS_UNANALYZED {
  Thread& self = current_thread();
  if (is_busy(self)) relay_until_end_of(child);
  pause_other_threads(self);
  const InRuntime inside;
  const StoppedThreads others;
  relay_until_end_of(child);
}

// Returns, with errno set, only if `exec` fails.
int exec_in_child(FunctionRef<int()> exec, int& shared_error) {
  u64 mask = 0;
  kernel::rt_sigprocmask(SIG_BLOCK, &kRelayedSignals, &mask, sizeof mask);
  // This thread sleeps until the child has made its exec or ended. A child that fails sends no SIGCHLD.
  const long child = kernel::clone(CLONE_VFORK, 0, 0, 0, 0);
  if (child > 0 && shared_error == 0) stay_behind(child);
  kernel::rt_sigprocmask(SIG_SETMASK, &mask, nullptr, sizeof mask);
  if (failed(child)) {
    warn("cannot start a process, so the exit status after this exec will not tell of the findings");
    return exec();
  }
  if (child == 0) {
    kernel::prctl(PR_SET_PDEATHSIG, SIGKILL);
    exec();
    shared_error = errno;
    exit_process(1);
  }
  kernel::wait4(child, nullptr, __WALL, nullptr);
  errno = shared_error;
  return -1;
}

int exec_keeping_status(FunctionRef<int()> exec) {
  // A child of vfork cannot stay behind, since its parent sleeps until the exec.
  if (!is_own_process()) return exec();
  settle_reports();
  if (exit_status_for(-1) == -1) return exec();
  const long page = kernel::mmap(0, kPageSize, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (failed(page)) return exec();
  const int result = exec_in_child(exec, *pointer_to<int>(page));
  kernel::munmap(page, kPageSize);
  return result;
}

// Calls `exec` with the words from `first` up to the null pointer, and with what follows that.
int exec_with_list(char* first, va_list list, FunctionRef<int(Words, va_list)> exec) {
  va_list counting;
  va_copy(counting, list);
  usize count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counting, char*)) ++count;
  va_end(counting);
  // Not from the allocator, which a child of vfork would never give it back to.
  auto** words = static_cast<char**>(__builtin_alloca(count * sizeof(char*)));
  for (usize index = 0; index < count; ++index) words[index] = index == 0 ? first : va_arg(list, char*);
  return exec(words, list);
}

}  // namespace

OMNISAN_INTERPOSE(int, execve, const char* path, Words words, Words variables) {
  return exec_keeping_status([&] { return OMNISAN_REAL(execve)(path, words, variables); });
}

OMNISAN_INTERPOSE(int, execvpe, const char* name, Words words, Words variables) {
  return exec_keeping_status([&] { return OMNISAN_REAL(execvpe)(name, words, variables); });
}

OMNISAN_INTERPOSE(int, fexecve, int file, Words words, Words variables) {
  return exec_keeping_status([&] { return OMNISAN_REAL(fexecve)(file, words, variables); });
}

OMNISAN_INTERPOSE(int, execveat, int folder, const char* path, Words words, Words variables, int flags) {
  return exec_keeping_status([&] { return OMNISAN_REAL(execveat)(folder, path, words, variables, flags); });
}

OMNISAN_DEFINE(int, execv, const char* path, Words words) { return own_execve(path, words, environ); }
OMNISAN_DEFINE(int, execvp, const char* name, Words words) { return own_execvpe(name, words, environ); }

#define OMNISAN_EXECS_LIST(name, call)                                                                                \
  OMNISAN_DEFINE(int, name, const char* path, char* first, ...) {                                                     \
    va_list list;                                                                                                     \
    va_start(list, first);                                                                                            \
    const int result = exec_with_list(first, list, [&](Words words, [[maybe_unused]] va_list rest) { return call; }); \
    va_end(list);                                                                                                     \
    return result;                                                                                                    \
  }

OMNISAN_EXECS_LIST(execl, own_execv(path, words))
OMNISAN_EXECS_LIST(execlp, own_execvp(path, words))
OMNISAN_EXECS_LIST(execle, own_execve(path, words, va_arg(rest, Words)))

}  // namespace omnisan
