#include "thread/shadow_stack.h"

#include <algorithm>

#include "base/mapping.h"

namespace omnisan {

void ShadowStack::reset(usize machine_size) {
  // A frame takes at least 16 bytes. The floor is for fibers that switch stacks unseen and so share these slots.
  const usize wanted = std::max(std::min(machine_size, 64 * kGiB) / 16, usize{1} << 20);
  if (wanted > capacity_) {
    // The old slots stay mapped: a fiber that moved to another thread may still point at them.
    slots_ = static_cast<StackSlot*>(map_pages(wanted * sizeof(StackSlot), "a shadow stack"));
    capacity_ = wanted;
  }
  slots_[0] = slots_[1] = {.site = kSiteTraced | kSiteHasId};
}

}  // namespace omnisan
