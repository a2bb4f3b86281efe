// Fiber libraries rely on the sanitizers' switch calls to learn the bounds of the stack that they came from.
#pragma once

#include "entry/in_runtime.h"
#include "entry/out_parameters.h"

namespace omnisan {

// A library that sees both ASan and MSan tells each switch to both, so each interface has its own.
class FiberBounds {
 public:
  void start_switch(uptr bottom, usize size) { next_ = {bottom, bottom + size}; }

  void finish_switch(uptr* old_bottom, usize* old_size) {
    const Range old = present_.empty() ? current_thread().machine_stack : present_;
    present_ = next_;
    give_result(old_bottom, old.begin);
    give_result(old_size, old.size());
  }

 private:
  Range present_;  // empty on the thread's own stack
  Range next_;
};

}  // namespace omnisan
