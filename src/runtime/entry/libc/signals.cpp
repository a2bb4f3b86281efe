// The program's signal handlers. Each runs at once, unless its thread is inside the runtime; then it runs as the
// thread leaves.
#include "entry/libc/signals.h"

#include <ucontext.h>

#include <cerrno>

#include "entry/compiled/atomics.h"
#include "entry/compiled/foreign_calls.h"
#include "entry/interpose.h"
#include "entry/libc/faults.h"
#include "entry/libc/interruptions.h"
#include "entry/libc/threading/lookout.h"
#include "lifetime/signal_safety.h"
#include "platform/x86_64/signal_context.h"
#include "shadow/memory_state.h"
#include "sync/descriptors.h"
#include "sync/sync.h"

namespace omnisan {

namespace {

using Handler = SignalHandler;

// What the program asked for. The kernel has our handler in its place.
struct Disposition {
  std::atomic<Handler> handler{nullptr};
  std::atomic<int> flags{0};
};

struct WaitingSignal {
  Handler handler;
  siginfo_t info;
  ucontext_t context;
  u64 mask_in_handler;
};

constinit Disposition dispositions[NSIG];
constinit SpinLock<LockRank::kDispositions> dispositions_lock;
OMNISAN_GLOBAL SharedClock installations;   // a handler comes after the call that installed it
OMNISAN_GLOBAL SharedClock sendings[NSIG];  // and after the calls that sent its signal
constinit PerThread<WaitingSignal> waiting_signals;
constinit int own_process = 0;

bool is_function(Handler handler) { return address_of(handler) > address_of(SIG_IGN); }

u64& mask_of(ucontext_t& context) { return *reinterpret_cast<u64*>(&context.uc_sigmask); }

// It comes from the interrupted instruction, which cannot go on until the handler has run.
bool is_fault(int number, const siginfo_t& info) {
  return (signal_bit(number) & kBlockableSignals) == 0 && info.si_code > 0;
}

// Keeps, over a handler, the thread-local state that the interrupted code may be in the middle of using.
class InterruptedState {
 public:
  explicit InterruptedState(uptr pc) : activation_(*top_activation()), site_(activation_.site & ~kSiteMarks) {
    std::memcpy(arguments_, __msan_param_tls, sizeof arguments_);
    std::memcpy(argument_origins_, __msan_param_origin_tls, sizeof argument_origins_);
    std::memcpy(result_, __msan_retval_tls, sizeof result_);
    if (!is_bottom(activation_)) activation_.site = pc + 1;
    __omnisan_thread.top = address_of(&activation_);
    __omnisan_thread.shadowed_call = 0;
  }

  ~InterruptedState() {
    std::memcpy(__msan_param_tls, arguments_, sizeof arguments_);
    std::memcpy(__msan_param_origin_tls, argument_origins_, sizeof argument_origins_);
    std::memcpy(__msan_retval_tls, result_, sizeof result_);
    __msan_retval_origin_tls = result_origin_;
    (&activation_)[1].machine_frame = callee_frame_;
    if (!is_bottom(activation_)) activation_.site = site_;
    __omnisan_thread.top = top_;
    __omnisan_thread.shadowed_call = shadowed_call_;
  }

  InterruptedState(const InterruptedState&) = delete;
  InterruptedState& operator=(const InterruptedState&) = delete;

 private:
  Activation& activation_;
  uptr site_;
  // It tells the interrupted function whether its callee was instrumented.
  uptr callee_frame_ = (&activation_)[1].machine_frame;
  uptr top_ = __omnisan_thread.top;
  uptr shadowed_call_ = __omnisan_thread.shadowed_call;
  u8 arguments_[kArgumentShadowSize];
  u8 argument_origins_[kArgumentShadowSize];
  u8 result_[kArgumentShadowSize];
  u32 result_origin_ = __msan_retval_origin_tls;
};

void run_handler(Handler handler, siginfo_t* info, ucontext_t* context) {
  const InterruptedState interrupted(SavedRegisters(*context).pc());
  in_runtime([&](Thread& thread) {
    end_wait(thread);
    installations.acquire(thread);
    sendings[info->si_signo].acquire(thread);
  });
  run_checked(address_of(handler), *info, *context, [&] { handler(info->si_signo, info, context); });
}

void put_off(Thread& thread, Handler handler, const siginfo_t& info, ucontext_t& context) {
  // Blocking the others until then keeps them in their order, and lets one place do for the waiting signal.
  constexpr u64 kOthers = kBlockableSignals | signal_bit(glibc::kCancelSignal);
  const u64 mask_in_handler = set_signal_mask(kOthers);
  if (thread.signal_waiting.load(std::memory_order_relaxed)) {
    // Another came just before they were blocked. This one goes back to the kernel.
    kernel::rt_tgsigqueueinfo(process_id(), kernel_thread_id(), info.si_signo, &info);
    const u64 interrupted_mask = mask_of(context);
    mask_of(waiting_signals[thread].context) = interrupted_mask;
  } else {
    WaitingSignal& waiting = waiting_signals[thread];
    waiting.handler = handler;
    waiting.info = info;
    waiting.mask_in_handler = mask_in_handler;
    copy_signal_context(waiting.context, context);
    thread.signal_waiting.store(true, std::memory_order_relaxed);
  }
  mask_of(context) |= kOthers;
}

// The handler of a fault in an atomic instruction is the program's code like any other.
void run_handler_beside_atomic(Thread& thread, Handler handler, siginfo_t* info, ucontext_t* context) {
  const OpenAtomic suspended = suspend_atomic();
  if (thread.signal_waiting.load(std::memory_order_relaxed)) {
    // If it came before the fault, it has left the signals blocked in this context. It is about to be run.
    WaitingSignal& waiting = waiting_signals[thread];
    if ((mask_of(*context) & signal_bit(waiting.info.si_signo)) != 0) mask_of(*context) = mask_of(waiting.context);
  }
  leave(thread);
  run_handler(handler, info, context);
  set_signal_mask(~u64{0});  // until the kernel restores the context
  enter(thread);
  resume_atomic(suspended);
}

// Lets the signal do what it does without a handler.
void die_by(int number) {
  struct sigaction fallback{};
  fallback.sa_handler = SIG_DFL;
  real_sigaction(number, &fallback, nullptr);
  kernel::tgkill(process_id(), kernel_thread_id(), number);
}

void on_signal(int number, siginfo_t* info, void* pointer) {
  auto* context = static_cast<ucontext_t*>(pointer);
  Thread& thread = current_thread();
  const bool fault = is_fault(number, *info);
  if (fault && recover_from_fault(*info, *context)) return;

  Disposition& disposition = dispositions[number];
  const Handler handler = disposition.handler.load(std::memory_order_acquire);
  if (is_watched(number) && (disposition.flags & SA_RESETHAND) != 0) disposition.handler = nullptr;
  if (!is_function(handler)) {
    if (fault || (number == SIGABRT && handler == nullptr)) report_crash(*info, *context);
    if (handler == nullptr || fault) die_by(number);
  } else if (is_busy(thread) && !fault && (signal_bit(number) & kBlockableSignals) != 0) {
    put_off(thread, handler, *info, *context);
  } else if (fault && is_in_atomic()) {
    run_handler_beside_atomic(thread, handler, info, context);
  } else {
    run_handler(handler, info, context);
  }
}

}  // namespace

int change_disposition(int number, const struct sigaction* action, struct sigaction* previous) {
  if (number <= 0 || number >= NSIG) return real_sigaction(number, action, previous);
  Disposition& disposition = dispositions[number];
  struct sigaction ours{};
  if (action != nullptr) ours = *action;
  const Handler wanted = ours.sa_sigaction;
  const bool wrapped = action != nullptr && (is_function(wanted) || is_watched(number)) && is_own_process();
  struct sigaction before{};
  {
    const InRuntime inside;
    const Locked locked(dispositions_lock);
    const Handler handler_before = disposition.handler;
    const int flags_before = disposition.flags;
    if (wrapped) {
      if (!inside.nested) installations.release(inside.thread);
      if (!inside.nested && wanted != handler_before) note_handler_installed(number);
      disposition.handler = wanted;
      disposition.flags = ours.sa_flags;
      ours.sa_sigaction = on_signal;
      ours.sa_flags |= SA_SIGINFO;
      if (is_watched(number)) ours.sa_flags &= ~SA_RESETHAND;
      if (!is_function(wanted)) ours.sa_flags |= SA_ONSTACK;
    }
    if (real_sigaction(number, action != nullptr ? &ours : nullptr, &before) != 0) return -1;
    if (before.sa_sigaction == on_signal) {
      constexpr int kOurs = SA_SIGINFO | SA_RESETHAND | SA_ONSTACK;
      before.sa_sigaction = handler_before;
      before.sa_flags = (before.sa_flags & ~kOurs) | (flags_before & kOurs);
    }
  }
  if (previous != nullptr) {
    *previous = before;
    clear_shadow({address_of(previous), address_of(previous + 1)});
  }
  return 0;
}

void run_outside_runtime(SignalHandler handler, siginfo_t* info, void* context) {
  Thread& thread = current_thread();
  auto* saved = static_cast<ucontext_t*>(context);
  is_busy(thread) ? put_off(thread, handler, *info, *saved) : run_handler(handler, info, saved);
}

namespace {

void before_sending(int number) {
  if (number <= 0 || number >= NSIG) return;
  in_runtime([&](Thread& thread) {
    note_signal_sender(thread, number);
    sendings[number].release(thread);
    note_sending_signal(thread);
  });
}

int after_taking(int number) {
  if (number > 0) in_runtime([&](Thread& thread) { sendings[number].acquire(thread); });
  return number;
}

}  // namespace

void start_signals() {
  note_new_process();
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction inherited{};
    if (is_watched(number) && real_sigaction(number, nullptr, &inherited) == 0)
      change_disposition(number, &inherited, nullptr);
  }
}

void note_new_process() { own_process = process_id(); }
bool is_own_process() { return process_id() == own_process; }

OMNISAN_KEEPS_REGISTERS void run_waiting_signal(Thread& thread) {
  WaitingSignal waiting = waiting_signals[thread];
  copy_signal_context(waiting.context, waiting_signals[thread].context);
  thread.signal_waiting.store(false, std::memory_order_relaxed);
  const int saved_errno = errno;
  set_signal_mask(waiting.mask_in_handler);
  run_handler(waiting.handler, &waiting.info, &waiting.context);
  set_signal_mask(mask_of(waiting.context));
  errno = saved_errno;
}

OMNISAN_INTERPOSE(int, sigaction, int number, const struct sigaction* action, struct sigaction* previous) {
  return change_disposition(number, action, previous);
}

OMNISAN_INTERPOSE(int, sigaltstack, const stack_t* stack, stack_t* previous) {
  const int result = OMNISAN_REAL(sigaltstack)(stack, previous);
  // The kernel and foreign frames will write there.
  if (result == 0 && stack != nullptr && (stack->ss_flags & SS_DISABLE) == 0) {
    const Range range{address_of(stack->ss_sp), address_of(stack->ss_sp) + stack->ss_size};
    if (is_program_memory(range)) clear_shadow(range);
  }
  if (result == 0) hide_own_signal_stack(stack, previous);
  return result;
}

// The last parameter is the value that some of them send along.
#define OMNISAN_SENDS_SIGNAL(name)                                    \
  OMNISAN_INTERPOSE(int, name, uptr target, int number, uptr value) { \
    before_sending(number);                                           \
    return OMNISAN_REAL(name)(target, number, value);                 \
  }

OMNISAN_SENDS_SIGNAL(kill)
OMNISAN_SENDS_SIGNAL(sigqueue)
OMNISAN_SENDS_SIGNAL(pthread_kill)
OMNISAN_SENDS_SIGNAL(pthread_sigqueue)

OMNISAN_INTERPOSE(int, sigwait, const sigset_t* wanted, int* number) {
  const int error = OMNISAN_REAL(sigwait)(wanted, number);
  if (error == 0) after_taking(*number);
  return error;
}

OMNISAN_INTERPOSE(int, sigwaitinfo, const sigset_t* wanted, siginfo_t* info) {
  return after_taking(OMNISAN_REAL(sigwaitinfo)(wanted, info));
}

OMNISAN_INTERPOSE(int, sigtimedwait, const sigset_t* wanted, siginfo_t* info, const timespec* limit) {
  return after_taking(OMNISAN_REAL(sigtimedwait)(wanted, info, limit));
}

int real_sigaction(int number, const struct sigaction* action, struct sigaction* previous) {
  return OMNISAN_REAL(sigaction)(number, action, previous);
}

OMNISAN_INTERPOSE(int, signalfd, int old, const sigset_t* wanted, int flags) {
  const Caller caller = OMNISAN_CALLER();
  const int descriptor = OMNISAN_REAL(signalfd)(old, wanted, flags);
  if (descriptor >= 0 && descriptor != old && is_own_process()) {
    in_runtime([&](Thread& thread) { note_opened_for_signals(thread, caller, descriptor); });
  }
  return descriptor;
}

}  // namespace omnisan
