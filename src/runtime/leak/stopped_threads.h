// Holds all other threads still, and tells their registers. It uses a signal and no ptrace, so it works under a
// debugger and in a container.
#pragma once

#include <ucontext.h>

#include "base/containers/vector.h"
#include "platform/x86_64/processor.h"

namespace omnisan {

struct StoppedThread {
  int kernel_id;
  ucontext_t* context;
  uptr thread_pointer;
  long restart = -1;  // the system call that the stop has interrupted, and that the thread is to make again
  StoppedThread* next = nullptr;
};

// Returns the signal that stops threads, which no program can block or handle. When a timer sends it, `on_tick` runs.
int take_own_signal(void (*on_tick)(const ucontext_t&));

// The other threads must be paused, so that none is stopped with a lock of the runtime.
class StoppedThreads {
 public:
  StoppedThreads();
  ~StoppedThreads();
  StoppedThreads(const StoppedThreads&) = delete;
  StoppedThreads& operator=(const StoppedThreads&) = delete;

  std::span<StoppedThread* const> stopped() const { return stopped_; }

  // Threads that have ended, or that block even this signal, are not among the stopped ones.
  enum class State : u8 { kGone, kAsked, kDeaf, kStopped };
  State state_of(int kernel_id) const;

 private:
  struct Task {
    int kernel_id;
    State state;
    long system_call = -1;  // in which it waited
    uptr stack_pointer = 0;
    uptr pc = 0;
  };

  bool ask_new_tasks();
  void ask(int kernel_id);
  void wait_for_answers();
  void take_answers();
  usize position_of(int kernel_id) const;

  Vector<Task> tasks_;  // by id
  Vector<StoppedThread*> stopped_;
};

}  // namespace omnisan
