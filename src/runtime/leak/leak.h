// The leak check, from stopping the threads to the findings.
#pragma once

#include "leak/scan.h"
#include "thread/thread.h"

namespace omnisan {

// The other threads must be paused. The stack of `self` counts from `stack_pointer` upwards.
Vector<LeakGroup> look_for_leaks(const Thread& self, uptr stack_pointer, std::span<const StackId> excused_stacks);

// The stacks of the indirect leaks that suppressions name, each of which it records as a suppressed finding. As in
// LeakSanitizer, their blocks excuse all that they point to, so the search has to be made again.
Vector<StackId> take_suppressed_stacks(std::span<const LeakGroup> groups);

// One finding for each stack that leaks directly, with what is lost through it; the largest first. Returns how many
// were not suppressed.
usize report_leaks(Vector<LeakGroup> groups);

}  // namespace omnisan
