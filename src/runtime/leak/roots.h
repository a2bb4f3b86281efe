// The memory from which the program can reach its heap blocks.
#pragma once

#include "leak/memory_map.h"
#include "leak/stopped_threads.h"
#include "thread/thread.h"

namespace omnisan {

// May call the loader, so it must not run inside the runtime.
void start_roots();

// The program may keep its only pointer to a block in an anonymous or private mapping of its own. Thread-safe.
void note_own_mapping(Range pages);
// True if any of the pages had been noted.
bool forget_mapping(Range pages);

void add_root_region(Range region);
// False if exactly this region has not been added.
bool remove_root_region(Range region);

// What this thread's thread-local and thread-specific data point to now stays reachable after its end.
void keep_own_storage_as_root();

// Visits the local variables of all threads and fibers that lie in frames. Other threads should be stopped.
void for_each_variable_in_scope(FunctionRef<void(Range)> visit);

// The ranges may be partly unmapped. The stack of `self` counts from `stack_pointer` upwards.
Vector<Range> find_roots(const MemoryMap& map, const StoppedThreads& others, const Thread& self, uptr stack_pointer);

}  // namespace omnisan
