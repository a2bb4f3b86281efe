#include "thread/shadow_stack.h"

#include <algorithm>

#include "base/mapping.h"

namespace omnisan {
namespace {

constexpr usize most_frames(usize machine_size) {
  constexpr usize kSmallestFrame = 16;
  return std::min(machine_size, 64 * kGiB) / kSmallestFrame;
}

}  // namespace

void ShadowStack::reset(usize machine_size) {
  // The floor is for fibers that switch stacks unseen and so share these activations.
  make_room(std::max(most_frames(machine_size), usize{1} << 20));
}

void ShadowStack::reset_for_fiber(usize machine_size, uptr fiber) {
  constexpr usize kForSignalHandlers = 2048;  // which may run on another stack
  make_room(most_frames(machine_size) + kForSignalHandlers);
  activations_[0].variables = fiber;
}

void ShadowStack::make_room(usize wanted) {
  if (wanted > capacity_) {
    // The old activations stay mapped: a fiber that moved to another thread may still point at them.
    activations_ = static_cast<Activation*>(map_pages(wanted * sizeof(Activation), "a shadow stack"));
    capacity_ = wanted;
  }
  activations_[0] = activations_[1] = {.site = kSiteTraced | kSiteHasId};
}

}  // namespace omnisan
