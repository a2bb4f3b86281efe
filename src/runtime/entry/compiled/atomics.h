// An atomic instruction of compiled code runs inside the runtime, while its word is locked. It may fault all the same.
#pragma once

#include "thread/thread.h"

namespace omnisan {

struct OpenAtomic {
  uptr address = 0;  // zero while the thread is in none
  u64 begun = 0;
};

// Whether the thread is between the runtime's two calls around such an instruction.
bool is_in_atomic();

// Unlocks the word, for a handler that may use it too or never return.
OpenAtomic suspend_atomic();

// Inside the runtime again, before the instruction is repeated.
void resume_atomic(OpenAtomic suspended);

}  // namespace omnisan
