// The sanitizer's one depot of each kind.
#pragma once

#include "depot/origin_depot.h"

namespace omnisan {

inline constinit StackDepot stack_depot;
inline constinit OriginDepot origin_depot;

inline void start_depots(OriginDepot::Limits limits) {
  stack_depot.nodes().map(1 << Origin::kIndexBits, "the stack depot");
  origin_depot.start(stack_depot, limits);
}

}  // namespace omnisan
