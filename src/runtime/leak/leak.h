// The leak check, from stopping the threads to the findings.
#pragma once

#include "leak/scan.h"
#include "thread/thread.h"

namespace omnisan {

// The other threads must be paused. The stack of `self` counts from `stack_pointer` upwards.
Vector<LeakGroup> look_for_leaks(const Thread& self, uptr stack_pointer);

// One finding for each stack that leaks directly, with what is lost through it; the largest first. Returns how many
// were not suppressed.
usize report_leaks(Vector<LeakGroup> groups);

}  // namespace omnisan
