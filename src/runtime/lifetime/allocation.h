// The life of a heap block: the state of its memory, and the checks when it is released.
#pragma once

#include "heap/block.h"
#include "thread/thread.h"

namespace omnisan {

struct Request {
  usize size;
  Family family = Family::kMalloc;
  usize alignment = 0;  // a power of two, if the program asked for one
  bool zeroed = false;
};

struct Release {
  static constexpr usize kNoSize = ~usize{0};

  const char* function;
  Family family = Family::kMalloc;
  usize size = kNoSize;  // from a sized delete
  usize alignment = 0;   // from an aligned delete
};

// Zero if there is no such memory. A block for foreign code starts as initialised.
uptr allocate(Thread& thread, Caller caller, const Request& request);

// Does nothing but report if `address` is no live block.
void release(Thread& thread, Caller caller, uptr address, const Release& how);

// As realloc, for a block and a size that are not zero.
uptr reallocate(Thread& thread, Caller caller, uptr address, usize size);

// Looks at the gaps of all live blocks, and at the contents of freed ones, for writes by foreign code. Other threads
// must be paused.
void verify_heap(Thread& thread);

// For a fault in the closed part of a large block's addresses: reports it, and opens the page so that the program
// can go on. False if the fault is of another kind.
bool recover_from_heap_fault(Thread& thread, Stack stack, uptr address, bool writes);

}  // namespace omnisan
