// What the program has asked to happen at each allocation and release. Call these outside the runtime.
#pragma once

#include <atomic>

#include "platform/compiler.h"

namespace omnisan {

// Not zero while there is a hook, a thread whose blocks may leak, or another allocator.
inline constinit std::atomic<u32> allocation_watchers{0};

void start_allocation_hooks();

// The blocks that this thread allocates in between are no leaks. The pairs nest; false if there is none to end.
void start_excusing_blocks();
bool stop_excusing_blocks();

void run_allocation_hooks(uptr block, usize size);
bool run_release_hooks(void* block);

OMNISAN_INLINE void* after_allocation(uptr block, usize size) {
  if (allocation_watchers.load(std::memory_order_relaxed) != 0) [[unlikely]]
    run_allocation_hooks(block, size);
  return pointer_to(block);
}

// False if a hook wants the block kept, or if it was another allocator's.
OMNISAN_INLINE bool before_release(void* block) {
  if (allocation_watchers.load(std::memory_order_relaxed) == 0) [[likely]]
    return true;
  return run_release_hooks(block);
}

}  // namespace omnisan
