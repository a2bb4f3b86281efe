// One access to memory, as the checks take it.
#pragma once

#include "abi/entry_points.h"
#include "thread/thread.h"

namespace omnisan {

struct Access {
  bool writes() const { return (flags & kWrites) != 0; }
  bool wants(AccessFlags check) const { return (flags & check) != 0; }

  // As the first piece of a finding.
  Evidence evidence(Thread& thread) const {
    return {.role = Role::kAccess,
            .thread = thread.id,
            .stack = thread.full_stack(caller),
            .range = range,
            .name = function,
            .writes = writes(),
            .atomic = atomic};
  }

  Caller caller;
  Range range;
  u32 flags;  // AccessFlags
  bool atomic = false;
  const char* function = nullptr;  // the library function that makes it for the caller
};

}  // namespace omnisan
