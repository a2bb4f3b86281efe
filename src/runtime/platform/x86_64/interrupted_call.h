// The system call that a thread makes again when a handler with SA_RESTART returns.
#pragma once

#include <ucontext.h>

#include "platform/linux/futex_wait.h"

namespace omnisan {

inline constexpr u16 kSystemCallInstruction = 0x050f;

// It means something only if the context's next instruction is kSystemCallInstruction.
inline SystemCall call_in_registers(const ucontext_t& context) {
  const auto value = [&](int name) { return static_cast<uptr>(context.uc_mcontext.gregs[name]); };
  return {context.uc_mcontext.gregs[REG_RAX],
          {value(REG_RDI), value(REG_RSI), value(REG_RDX), value(REG_R10), value(REG_R8), value(REG_R9)}};
}

}  // namespace omnisan
