// A large stack of our own, for callers who are on a small one or have just overflowed theirs.
#pragma once

#include "base/function_ref.h"
#include "platform/compiler.h"

namespace omnisan {

// For one thread at a time. Its pages are mapped on first use and kept.
class SideStack {
 public:
  // Runs `work` on the stack, or returns false if there is no memory for it. Signals wait meanwhile: the kernel
  // would take this thread to have left its alternate signal stack, and put a new handler over the running one.
  bool run(FunctionRef<void()> work);

 private:
  uptr top_ = 0;
};

}  // namespace omnisan
