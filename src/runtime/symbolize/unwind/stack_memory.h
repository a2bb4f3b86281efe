// Reads a stack that may be corrupt, without faulting, and in the common case without a system call.
#pragma once

#include <optional>

#include "platform/compiler.h"

namespace omnisan::unwind {

// For one walk of the current thread's stack.
class StackMemory {
 public:
  StackMemory();
  StackMemory(const StackMemory&) = delete;
  StackMemory& operator=(const StackMemory&) = delete;

  // Under the fuzzer, wrong rules lead into redzones, which are as readable as the rest.
  __attribute__((no_sanitize("address"))) std::optional<u64> read(uptr address) {
    if (!(readable_.contains(address) && readable_.contains(address + 7)) && !probe(address)) return std::nullopt;
    return load_unaligned<u64>(pointer_to(address));
  }

 private:
  bool probe(uptr address);

  Range readable_;
  bool is_own_stack_ = true;  // `readable_` is of the stack that this walk runs on
};

}  // namespace omnisan::unwind
