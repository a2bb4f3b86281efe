// Recognises the system call in which a thread sleeps until another wakes it.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>

#include <array>
#include <optional>

#include "platform/compiler.h"

namespace omnisan {

struct SystemCall {
  long number = -1;
  std::array<uptr, 6> arguments{};
};

struct FutexWait {
  // Empty unless `call` is such a wait, with no time limit.
  static constexpr std::optional<FutexWait> endless(const SystemCall& call) {
    const auto operation = static_cast<int>(call.arguments[1]);
    const int command = operation & FUTEX_CMD_MASK;
    if (call.number != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || call.arguments[3] != 0)
      return std::nullopt;
    return FutexWait{call.arguments[0], static_cast<u32>(call.arguments[2]), (operation & FUTEX_PRIVATE_FLAG) != 0};
  }

  uptr address = 0;
  u32 expected = 0;         // the call returns at once if the word holds another value
  bool is_private = false;  // the kernel lets no other process wake it, wherever the word lies
};

}  // namespace omnisan
