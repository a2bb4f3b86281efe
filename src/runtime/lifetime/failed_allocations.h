// Allocations that fail, for a program that has asked to end at those.
#pragma once

#include "thread/thread.h"

namespace omnisan {

// What the size of an array is taken to be if its computation overflows. A negative length is not likely to give it.
inline constexpr usize kOverflowedSize = ~usize{0} / 3;

// Each returns only if the option allocator_may_return_null is set.
void note_failed_allocation(Thread& thread, Caller caller, usize size);
void note_invalid_alignment(Thread& thread, Caller caller, usize alignment);

}  // namespace omnisan
