// What the runtime commonly asks of the kernel.
#pragma once

#include <string_view>

#include "platform/linux/kernel.h"

namespace omnisan {

inline int process_id() { return static_cast<int>(kernel::getpid()); }
inline int kernel_thread_id() { return static_cast<int>(kernel::gettid()); }
inline void yield_processor() { kernel::sched_yield(); }

[[noreturn]] inline void exit_process(int status) {
  for (;;) kernel::exit_group(status);
}

// Writes all of `text`, through short writes and interruptions. False if the descriptor refuses it.
bool write_all(int descriptor, std::string_view text);

// Copies from memory that may be unmapped. False if any of it is.
bool try_read_memory(void* to, uptr from, usize size);

}  // namespace omnisan
