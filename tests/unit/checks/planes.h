// The planes, for the tests that use them.
#pragma once

#include "race/sync_objects.h"

namespace omnisan {

inline bool have_planes() {
  static const bool mapped = map_planes() == 0 && (start_sync_objects(), true);
  return mapped;
}

}  // namespace omnisan
