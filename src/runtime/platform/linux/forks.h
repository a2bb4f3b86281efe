// The system calls that copy a process.
#pragma once

#include <sched.h>
#include <sys/syscall.h>

#include "platform/compiler.h"

namespace omnisan {

// Whether the call with this number and these first arguments returns twice, in two processes with their own memory.
inline bool is_plain_fork(long number, long first, long second) {
  // The start of clone3's arguments.
  struct Arguments {
    u64 flags, descriptor, childs_id, parents_id, exit_signal, stack;
  };
  constexpr u64 kUnlikeFork = CLONE_VM | CLONE_SETTLS;
  if (number == SYS_clone) return (first & kUnlikeFork) == 0 && second == 0;
  if (number != SYS_clone3) return number == SYS_fork;
  // Programs find out whether the kernel has it by passing what is no address.
  if (first <= 0 || static_cast<usize>(second) < sizeof(Arguments)) return false;
  return (pointer_to<Arguments>(first)->flags & kUnlikeFork) == 0 && pointer_to<Arguments>(first)->stack == 0;
}

}  // namespace omnisan
