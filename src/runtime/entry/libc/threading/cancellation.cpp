// Asynchronous cancellation, which must not end a thread while it is inside the runtime.
//
// The C library is left to believe that all cancellation is deferred. A thread that has asked for the asynchronous kind
// gets a signal from us, whose handler waits like any other and then is a cancellation point.
#include <pthread.h>

#include "entry/interpose.h"
#include "entry/libc/signals.h"
#include "entry/out_parameters.h"
#include "platform/x86_64/signal_context.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

// One more than the id of the thread in each seat that has asked for it, or zero.
constinit PerThread<std::atomic<ThreadId>> cancelled_at_once;

constinit std::atomic<SignalHandler> library_cancel_handler{nullptr};

bool is_cancelled_at_once(const Thread& thread) {
  const std::atomic<ThreadId>* asker = cancelled_at_once.find(thread);
  return asker != nullptr && *asker == thread.id + 1;
}

void act_if_cancelled_at_once() {
  if (is_cancelled_at_once(current_thread())) pthread_testcancel();
}

// The library still sends its own signal to a thread that waits in a system call.
void on_cancel_signal(int number, siginfo_t* info, void* context) {
  if (info->si_code != SI_QUEUE) return library_cancel_handler.load()(number, info, context);
  run_outside_runtime([](int, siginfo_t*, void*) { act_if_cancelled_at_once(); }, info, context);
}

// The library installs its handler in the first pthread_cancel of a running thread. False if it has not.
bool install_cancel_handler() {
  KernelAction action{};
  kernel::rt_sigaction(glibc::kCancelSignal, nullptr, &action, sizeof action.mask);
  if (address_of(action.handler) <= address_of(SIG_IGN)) return false;
  if (action.handler == on_cancel_signal) return true;
  library_cancel_handler = std::exchange(action.handler, on_cancel_signal);
  kernel::rt_sigaction(glibc::kCancelSignal, &action, nullptr, sizeof action.mask);
  return true;
}

}  // namespace

OMNISAN_INTERPOSE(int, pthread_setcanceltype, int type, int* previous) {
  const bool at_once = type == PTHREAD_CANCEL_ASYNCHRONOUS;
  if (const int error = OMNISAN_REAL(pthread_setcanceltype)(at_once ? PTHREAD_CANCEL_DEFERRED : type, nullptr))
    return error;
  const Thread& self = current_thread();
  const bool was_at_once = is_cancelled_at_once(self);
  give_result<int>(previous, was_at_once ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED);
  if (at_once != was_at_once) cancelled_at_once[self] = at_once ? self.id + 1 : 0;
  act_if_cancelled_at_once();
  return 0;
}

OMNISAN_INTERPOSE(int, pthread_setcancelstate, int state, int* previous) {
  const int error = OMNISAN_REAL(pthread_setcancelstate)(state, previous);
  if (error == 0 && previous != nullptr) give_result(previous, *previous);
  act_if_cancelled_at_once();
  return error;
}

OMNISAN_INTERPOSE(int, pthread_cancel, pthread_t handle) {
  if (const int error = OMNISAN_REAL(pthread_cancel)(handle)) return error;
  in_runtime([&](Thread&) {
    const Thread* target = thread_registry.find(handle);
    if (target == nullptr || !is_cancelled_at_once(*target) || !install_cancel_handler()) return;
    siginfo_t info{};
    info.si_signo = glibc::kCancelSignal;
    info.si_code = SI_QUEUE;
    kernel::rt_tgsigqueueinfo(process_id(), target->kernel_id, info.si_signo, &info);
  });
  return 0;
}

}  // namespace omnisan
