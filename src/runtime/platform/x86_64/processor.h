// Single instructions and registers of x86-64.
#pragma once

#include <asm/prctl.h>

#include "platform/linux/kernel.h"

namespace omnisan {

// The bytes below the stack pointer that a function may use without moving it.
inline constexpr usize kRedZone = 128;

// In a loop that waits for another processor.
OMNISAN_INLINE void relax_processor() { __builtin_ia32_pause(); }

OMNISAN_INLINE u64 cycle_count() { return __builtin_readcyclecounter(); }

// Fetches a cache line that other threads write too in one step, where a load before the store would take two.
OMNISAN_INLINE void prefetch_to_write(const void* place) { asm("prefetchw (%0)" : : "r"(place)); }

// An address in the code that this is inlined into.
OMNISAN_INLINE uptr code_here() {
  uptr here = 0;
  asm("leaq 0(%%rip), %0" : "=r"(here));
  return here;
}

OMNISAN_INLINE uptr stack_pointer() {
  uptr pointer = 0;
  asm volatile("movq %%rsp, %0" : "=r"(pointer));
  return pointer;
}

OMNISAN_INLINE uptr thread_pointer() { return address_of(__builtin_thread_pointer()); }

// Compiled code reaches the hot words through the gs segment. Returns zero or the error number.
inline int set_hot_segment(uptr base) { return static_cast<int>(-kernel::arch_prctl(ARCH_SET_GS, base)); }

}  // namespace omnisan
