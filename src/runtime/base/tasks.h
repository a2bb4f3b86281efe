// The kernel's view of this process's threads, those that the runtime has not met included. Safe in a signal handler.
#pragma once

#include "base/function_ref.h"
#include "base/text.h"
#include "platform/linux/futex_wait.h"

namespace omnisan {

// It visits nothing if /proc is not mounted.
void for_each_task(FunctionRef<void(int kernel_id)> visit);

class TaskStatus {
 public:
  explicit TaskStatus(int kernel_id);

  bool has_ended() const { return text_.view().empty() || field("State:\t").starts_with('Z'); }
  bool sleeps() const { return field("State:\t").starts_with('S'); }

  // Bit 0 is signal 1.
  u64 blocked_signals() const { return signals("SigBlk:\t"); }
  u64 pending_signals() const { return signals("SigPnd:\t"); }
  u64 handled_signals() const { return signals("SigCgt:\t"); }

 private:
  std::string_view field(std::string_view heading) const;
  u64 signals(std::string_view heading) const;

  Text text_;
};

struct TaskCall {
  bool is_runnable = false;
  SystemCall call;  // in which it sleeps; its number is -1 if there is none, or if the kernel does not tell
  uptr stack_pointer = 0;
  uptr pc = 0;
};

TaskCall call_of_task(int kernel_id);

}  // namespace omnisan
