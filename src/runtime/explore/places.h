// Names stacks by their places in the source, which outlast a rebuild, and counts the arrivals by each. Thread-safe.
#pragma once

#include "explore/event.h"

namespace omnisan::explore {

struct Place {
  std::string_view name;
  // The holds of the schedule that have this place, by their indices. They are filled in before a second thread starts.
  Vector<u32> holds_at;
  Vector<u32> holds_until;
};

void start_places();

Arrival count_arrival(StackId stack, Step step);

// There is one for each name.
Place& place_named(std::string_view name);

// The first call for a stack reads the debug information.
const Place& place_of(Arrival arrival);

inline schedule::Point point_of(Arrival arrival) { return {arrival.step, place_of(arrival).name}; }

}  // namespace omnisan::explore
