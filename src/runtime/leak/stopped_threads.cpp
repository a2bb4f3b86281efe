#include "leak/stopped_threads.h"

#include <linux/futex.h>

#include <cerrno>
#include <climits>
#include <csignal>

#include "base/tasks.h"
#include "platform/glibc/threads.h"
#include "platform/x86_64/signal_context.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

// The C library takes it out of every mask that a program sets.
constexpr int kStopSignal = glibc::kSetIdSignal;
constexpr u64 kStopSignalBit = u64{1} << (kStopSignal - 1);

constinit KernelAction library_action{};
constinit std::atomic<void (*)(const ucontext_t&)> tick_handler{nullptr};

constinit SpinLock<LockRank::kStopping> stopping_lock;
constinit std::atomic<int> stop_number{0};  // grows when a stop ends
constinit StoppedThread* answers OMNISAN_GUARDED_BY(stopping_lock) = nullptr;

// sleep and poll return EINTR after any handler. The program would not have seen that without us.
void restart_call(long number, ucontext_t& context) {
  u64 pending = 0;
  kernel::rt_sigpending(&pending, sizeof pending);
  if ((pending & ~load_unaligned<u64>(&context.uc_sigmask)) != 0) return;  // the program's own interruption
  repeat_system_call(context, number);
}

void on_stop_signal(int number, siginfo_t* info, void* context) {
  if (info->si_code == SI_TIMER && tick_handler != nullptr)
    return tick_handler.load()(*static_cast<ucontext_t*>(context));
  if (info->si_code != SI_QUEUE) {
    if (address_of(library_action.handler) > address_of(SIG_IGN)) library_action.handler(number, info, context);
    return;
  }
  StoppedThread self{kernel_thread_id(), static_cast<ucontext_t*>(context), thread_pointer()};
  const int stop = info->si_value.sival_int;
  {
    const Locked locked(stopping_lock);
    if (stop != stop_number) return;
    self.next = std::exchange(answers, &self);
  }
  while (stop_number == stop) kernel::futex(&stop_number, FUTEX_WAIT_PRIVATE, stop, nullptr);
  if (self.restart >= 0) restart_call(self.restart, *self.context);
}

// The handler stays, since a thread may get the signal long after the stop.
void install_handler() {
  KernelAction present{};
  kernel::rt_sigaction(kStopSignal, nullptr, &present, sizeof(u64));
  if (present.handler == on_stop_signal) return;
  library_action = present;
  // The runtime has set the action for faults through the C library, whose way back from a handler unwinders know.
  KernelAction for_faults{};
  kernel::rt_sigaction(SIGSEGV, nullptr, &for_faults, sizeof(u64));
  const KernelAction ours{on_stop_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK | KernelAction::kHasRestorer,
                          present.restorer != 0 ? present.restorer : for_faults.restorer, ~u64{0}};
  kernel::rt_sigaction(kStopSignal, &ours, nullptr, sizeof(u64));
}

// For a thread that is slow to answer.
StoppedThreads::State examine(int kernel_id) {
  const TaskStatus status(kernel_id);
  if (status.has_ended()) return StoppedThreads::State::kGone;
  // One that runs may block the signal only for a moment.
  const bool deaf = status.sleeps() && (status.blocked_signals() & status.pending_signals() & kStopSignalBit) != 0;
  return deaf ? StoppedThreads::State::kDeaf : StoppedThreads::State::kAsked;
}

}  // namespace

int take_own_signal(void (*on_tick)(const ucontext_t&)) {
  tick_handler = on_tick;
  install_handler();
  return kStopSignal;
}

StoppedThreads::StoppedThreads() {
  while (ask_new_tasks()) wait_for_answers();
}

StoppedThreads::~StoppedThreads() {
  {
    const Locked locked(stopping_lock);
    answers = nullptr;
    ++stop_number;
  }
  kernel::futex(&stop_number, FUTEX_WAKE_PRIVATE, INT_MAX);
}

usize StoppedThreads::position_of(int kernel_id) const {
  return std::ranges::lower_bound(tasks_, kernel_id, {}, &Task::kernel_id) - tasks_.begin();
}

StoppedThreads::State StoppedThreads::state_of(int kernel_id) const {
  const usize at = position_of(kernel_id);
  return at < tasks_.size() && tasks_[at].kernel_id == kernel_id ? tasks_[at].state : State::kGone;
}

bool StoppedThreads::ask_new_tasks() {
  const usize before = tasks_.size();
  for_each_task([this](int kernel_id) { ask(kernel_id); });
  // /proc may be that of another PID namespace.
  thread_registry.for_each([this](const Thread& thread) { ask(thread.kernel_id); });
  return tasks_.size() != before;
}

void StoppedThreads::ask(int kernel_id) {
  const usize at = position_of(kernel_id);
  if (kernel_id == kernel_thread_id() || (at < tasks_.size() && tasks_[at].kernel_id == kernel_id)) return;
  const TaskCall call = call_of_task(kernel_id);
  Task task{kernel_id, State::kAsked, call.call.number, call.stack_pointer, call.pc};
  install_handler();
  siginfo_t info{};
  info.si_signo = kStopSignal;
  info.si_code = SI_QUEUE;
  info.si_value.sival_int = stop_number;
  const long result = kernel::rt_tgsigqueueinfo(process_id(), kernel_id, kStopSignal, &info);
  if (failed(result)) task.state = result == -ESRCH || result == -EINVAL ? State::kGone : State::kDeaf;
  tasks_.insert(at, task);
}

void StoppedThreads::take_answers() {
  const Locked locked(stopping_lock);
  for (StoppedThread* thread = std::exchange(answers, nullptr); thread != nullptr; thread = thread->next) {
    Task& task = tasks_[position_of(thread->kernel_id)];
    task.state = State::kStopped;
    const SavedRegisters registers(*thread->context);
    const bool in_same_call = task.pc == registers.pc() && task.stack_pointer == registers.stack_pointer();
    if (in_same_call && registers.system_call_result() == -EINTR) thread->restart = task.system_call;
    stopped_.push_back(thread);
  }
}

void StoppedThreads::wait_for_answers() {
  // Each nap is a little longer than the one before. Together they take about three seconds.
  constexpr long kNaps = 250;
  constexpr long kNapStep = 100'000;
  for (long round = 1;; ++round) {
    take_answers();
    bool waiting = false;
    for (Task& task : tasks_) {
      if (task.state == State::kAsked && round % 16 == 0) task.state = examine(task.kernel_id);
      if (task.state == State::kAsked && round == kNaps) task.state = State::kDeaf;
      waiting |= task.state == State::kAsked;
    }
    if (!waiting) return;
    const timespec nap{0, round * kNapStep};
    kernel::nanosleep(&nap, nullptr);
  }
}

}  // namespace omnisan
