#include "entry/libc/threading/lookout.h"

#include <csignal>

#include "entry/in_runtime.h"
#include "hang/standstill.h"
#include "leak/stopped_threads.h"
#include "platform/glibc/threads.h"
#include "platform/x86_64/interrupted_call.h"
#include "platform/x86_64/signal_context.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

constinit std::atomic<u32> joining_threads{0};
constinit std::atomic<Thread*> lookout{nullptr};  // changes under the lock
constinit SpinLock<LockRank::kLookout> lookout_lock;

constinit std::atomic<u64> ended_threads{1};
// `ended_threads` when this thread woke another, if it has since its last wait. If one has ended since, that may be it.
constinit thread_local u64 woke_another_at = 0;

// The wait into which the thread goes back, if that will sleep.
std::optional<FutexWait> resumed_wait(const ucontext_t& context) {
  const std::optional<FutexWait> futex = FutexWait::endless(call_in_registers(context));
  u16 instruction = 0;
  u32 value = 0;
  const bool sleeps = futex && try_read_memory(&instruction, SavedRegisters(context).pc(), sizeof instruction) &&
                      instruction == kSystemCallInstruction && try_read_memory(&value, futex->address, sizeof value) &&
                      value == futex->expected;
  return sleeps ? futex : std::nullopt;
}

void on_lookout_tick(const ucontext_t& context) {
  Thread* thread = known_thread();
  if (thread == nullptr || thread != lookout || is_busy(*thread)) return;
  const std::optional<FutexWait> futex = resumed_wait(context);
  if (!futex) return;
  // It must not wait out a pause here, where the signal that stops threads is blocked.
  mark_busy(*thread);
  if (!thread->is_paused()) {
    wait_marks[*thread].futex = *futex;
    ++wait_marks[*thread].renewals;
    look_for_standstill(*thread, thread);
  }
  leave(*thread);
}

// A timer cannot change its thread, so it is made anew for another lookout.
class LookoutTimer {
 public:
  // False if the kernel has no timer to give.
  bool start(int kernel_id) {
    // The C library takes the signal for itself when it starts its first thread.
    const bool has_threads = thread_registry.seat_count() > 1;
    if (std::exchange(had_threads_, has_threads) != has_threads || target_ != kernel_id) make_for(kernel_id);
    constexpr timespec kPeriod{0, 250'000'000};
    return target_ != 0 && set({kPeriod, kPeriod});
  }

  void stop() { set({}); }

 private:
  void make_for(int kernel_id) {
    if (target_ != 0) kernel::timer_delete(id_);
    sigevent event{.sigev_signo = take_own_signal(on_lookout_tick), .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = kernel_id;
    target_ = kernel::timer_create(CLOCK_MONOTONIC, &event, &id_) == 0 ? kernel_id : 0;
  }

  bool set(const itimerspec& times) const { return kernel::timer_settime(id_, 0, &times, nullptr) == 0; }

  int id_ = 0;
  int target_ = 0;
  bool had_threads_ = false;
};

constinit LookoutTimer lookout_timer OMNISAN_GUARDED_BY(lookout_lock);

bool needs_lookout() { return joining_threads == 0 && lookout == nullptr; }

// A thread that ends its wait at this moment either sees that it is the lookout, or is seen to have ended it.
void appoint_lookout(Thread& thread, const WaitMark& mark) {
  const Locked locked(lookout_lock);
  if (lookout != nullptr) return;
  lookout = &thread;
  if (!mark.is_waiting() || mark.wait.is_sliced() || !lookout_timer.start(thread.kernel_id)) lookout = nullptr;
}

}  // namespace

void start_wait(Thread& thread, const Wait& wait) {
  end_wait(thread);
  WaitMark& mark = wait_marks[thread];
  mark.wait = wait;
  mark.futex = {};
  ++mark.serial;
  if (wait.kind == Wait::Kind::kJoin) ++joining_threads;
  // Under a lock, the other may be kept from leaving its wait.
  const bool has_successor =
      std::exchange(woke_another_at, 0) == ended_threads && wait.kind == Wait::Kind::kCondition && thread.holds.empty();
  if (!wait.is_sliced() && !has_successor && needs_lookout()) appoint_lookout(thread, mark);
}

void note_waking(const pthread_cond_t* condition) {
  if (glibc::has_waiters(condition) && !glibc::is_process_shared(condition)) woke_another_at = ended_threads;
}

void renew_wait(Thread& thread, const Wait& wait) {
  WaitMark& mark = wait_marks[thread];
  if (!mark.is_waiting()) return start_wait(thread, wait);  // a signal handler has run
  ++mark.renewals;
  look_for_standstill(thread, lookout);
}

void end_wait(Thread& thread) {
  WaitMark* mark = wait_marks.find(thread);
  if (mark == nullptr || !mark->is_waiting()) return;
  ++mark->serial;
  if (mark->wait.kind == Wait::Kind::kJoin) --joining_threads;
  if (lookout != &thread) return;
  const Locked locked(lookout_lock);
  if (lookout != &thread) return;
  lookout_timer.stop();
  lookout = nullptr;
}

int wait_under_watch(const Wait& wait, FunctionRef<int()> real_wait) {
  if (!options.detect_deadlocks) return real_wait();
  in_runtime([&](Thread& thread) { start_wait(thread, wait); });
  _pthread_cleanup_buffer buffer;
  _pthread_cleanup_push(&buffer, [](void* /*unused*/) { in_runtime(end_wait); }, nullptr);
  const int result = real_wait();
  _pthread_cleanup_pop(&buffer, 1);
  return result;
}

// A thread that was made with clone may share its creator's thread-local storage, but not its stack.
bool may_watch_futex(const SystemCall& call) {
  return FutexWait::endless(call) && known_thread() != nullptr &&
         known_thread()->machine_stack.contains(address_of(__builtin_frame_address(0)));
}

void leave_a_lookout(Thread& thread) {
  end_wait(thread);
  ++ended_threads;
  for (u32 seat = 0; seat < thread_registry.seat_count() && needs_lookout(); ++seat) {
    Thread& other = thread_registry.in_seat(seat);
    if (const WaitMark* mark = wait_marks.find(other); mark != nullptr && mark->is_waiting())
      appoint_lookout(other, *mark);
  }
}

void forget_waits() {
  for (u32 seat = 0; seat < thread_registry.seat_count(); ++seat) {
    if (WaitMark* mark = wait_marks.find(thread_registry.in_seat(seat))) mark->serial = 0;
  }
  joining_threads = 0;
  woke_another_at = 0;
  lookout = nullptr;
  forget_standstill();
  const Locked locked(lookout_lock);
  lookout_timer = {};
}

}  // namespace omnisan
