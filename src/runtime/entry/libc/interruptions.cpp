#include "entry/libc/interruptions.h"

#include <cerrno>

#include "entry/interpose.h"
#include "entry/libc/signals.h"
#include "lifetime/signal_safety.h"
#include "platform/x86_64/signal_context.h"

namespace omnisan {
namespace {

constinit std::atomic<const Thread*> last_senders[NSIG];
constinit thread_local bool invites_signals = false;  // it waits for them, or unblocks them

template <typename Call>
OMNISAN_INLINE int inviting_signals(Call call) {
  invites_signals = true;
  compiler_barrier();
  const int result = call();
  compiler_barrier();
  invites_signals = false;
  return result;
}

// By raise, by abort, by a write to a closed pipe, or by a kill of its own process.
bool is_threads_own(const siginfo_t& info) {
  const Thread* sender = last_senders[info.si_signo].exchange(nullptr, std::memory_order_relaxed);
  const bool has_sender = info.si_code == SI_USER || info.si_code == SI_TKILL || info.si_code == SI_QUEUE;
  return has_sender && info.si_pid == process_id() && (sender == nullptr || sender == known_thread());
}

bool is_chosen_moment(const siginfo_t& info, const ucontext_t& context) {
  const bool comes_from_instruction = (signal_bit(info.si_signo) & kBlockableSignals) == 0 && info.si_code > 0;
  // Then it was let in only for the length of a wait, as by sigsuspend or ppoll.
  const bool is_otherwise_blocked = sigismember(&context.uc_sigmask, info.si_signo) == 1;
  return is_threads_own(info) || comes_from_instruction || is_otherwise_blocked || invites_signals;
}

// A handler that cleans up and raises its signal again never returns to the program.
bool is_about_to_die_of(int number) {
  u64 pending = 0;
  kernel::rt_sigpending(&pending, sizeof pending);
  struct sigaction action{};
  return (pending & signal_bit(number)) != 0 && real_sigaction(number, nullptr, &action) == 0 &&
         action.sa_handler == SIG_DFL;
}

// What the interrupted code has asked to be ignored is not the handler's work.
void run_without_ignores(FunctionRef<void()> run) {
  const Ignores ignores = current_thread().ignores;
  if (ignores.accesses == 0 && ignores.synchronization == 0) return run();
  in_runtime([](Thread& thread) { thread.set_ignores({}); });
  run();
  in_runtime([&](Thread& thread) { thread.set_ignores(ignores); });
}

}  // namespace

void note_signal_sender(const Thread& thread, int number) {
  last_senders[number].store(&thread, std::memory_order_relaxed);
}

OMNISAN_NOINLINE void run_checked(uptr handler, const siginfo_t& info, ucontext_t& context, FunctionRef<void()> run) {
  const int number = info.si_signo;
  if (is_chosen_moment(info, context)) {
    const bool was_inviting = std::exchange(invites_signals, false);  // the handler may leave by a long jump
    run_without_ignores(run);
    invites_signals = was_inviting;
    return;
  }

  Thread& thread = current_thread();
  const int errno_before = errno;
  // An instrumented handler overwrites this.
  uptr& first_frame = top_activation()[1].machine_frame;
  first_frame = 0;
  const Interruption outer =
      begin_interruption(thread, number, handler, SavedRegisters(context).pc(), OMNISAN_RETURN_ADDRESS());
  run_without_ignores(run);
  if (errno != errno_before && first_frame != 0 && options.detect_spoiled_errno && !is_about_to_die_of(number))
    in_runtime(report_spoiled_errno);
  end_interruption(current_thread(), outer);
}

OMNISAN_INTERPOSE(int, pause) { return inviting_signals(OMNISAN_REAL(pause)); }

OMNISAN_INTERPOSE(int, sigsuspend, const sigset_t* mask) {
  return inviting_signals([&] { return OMNISAN_REAL(sigsuspend)(mask); });
}

OMNISAN_INTERPOSE(int, sigprocmask, int how, const sigset_t* mask, sigset_t* previous) {
  return inviting_signals([&] { return OMNISAN_REAL(sigprocmask)(how, mask, previous); });
}

OMNISAN_INTERPOSE(int, pthread_sigmask, int how, const sigset_t* mask, sigset_t* previous) {
  return inviting_signals([&] { return OMNISAN_REAL(pthread_sigmask)(how, mask, previous); });
}

}  // namespace omnisan
