// Results that the runtime stores into the program's memory.
#pragma once

#include "shadow/memory_state.h"

namespace omnisan {

// Does nothing if the program has passed no place for it.
template <typename T>
void give_result(T* place, T value) {
  if (place == nullptr) return;
  *place = value;
  clear_shadow({address_of(place), address_of(place + 1)});
}

}  // namespace omnisan
