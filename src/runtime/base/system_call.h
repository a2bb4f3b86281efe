// System calls made without libc: they leave errno alone, are no cancellation points and cannot be interposed.
#pragma once

#include <sys/syscall.h>

#include <string_view>
#include <type_traits>

#include "base/compiler.h"

namespace omnisan {

namespace detail {

template <typename T>
OMNISAN_INLINE long to_register(T value) {
  if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

OMNISAN_INLINE long trap(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0) {
  register long r10 asm("r10") = d;
  register long r8 asm("r8") = e;
  register long r9 asm("r9") = f;
  asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
  return number;
}

}  // namespace detail

// Returns the kernel's result: minus the error number on failure.
template <typename... Arguments>
OMNISAN_INLINE long system_call(long number, Arguments... arguments) {
  return detail::trap(number, detail::to_register(arguments)...);
}

constexpr bool failed(long result) { return result < 0 && result > -4096; }

inline int process_id() { return static_cast<int>(system_call(SYS_getpid)); }
inline int kernel_thread_id() { return static_cast<int>(system_call(SYS_gettid)); }
inline void yield_processor() { system_call(SYS_sched_yield); }

[[noreturn]] inline void exit_process(int status) {
  for (;;) system_call(SYS_exit_group, status);
}

// Writes all of `text`, through short writes and interruptions. False if the descriptor refuses it.
bool write_all(int descriptor, std::string_view text);

// Copies from memory that may be unmapped. False if any of it is.
bool try_read_memory(void* to, uptr from, usize size);

}  // namespace omnisan
