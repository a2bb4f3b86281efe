// Finds the heap blocks that nothing points to, in time linear in the heap. The other threads must be stopped.
#pragma once

#include "depot/stack_depot.h"
#include "leak/memory_map.h"

namespace omnisan {

// Lost blocks with the same allocation stack.
struct LeakGroup {
  // A direct leak is a block that no other lost block points to, or one block of a lost cycle. The indirect ones
  // are counted with the first direct one that leads to them.
  StackId owner;
  StackId allocated_at;
  bool indirect;
  usize blocks;
  usize bytes;
};

// The blocks from `excused_stacks` count as roots.
Vector<LeakGroup> find_leaks(const MemoryMap& map, std::span<const Range> roots,
                             std::span<const StackId> excused_stacks);

}  // namespace omnisan
