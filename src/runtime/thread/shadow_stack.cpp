#include "thread/shadow_stack.h"

#include <algorithm>

#include "base/mapping.h"
#include "base/system_call.h"
#include "platform/linux/guard_pages.h"

namespace omnisan {
namespace {

constexpr usize most_frames(usize machine_size) {
  constexpr usize kSmallestFrame = 16;
  return std::min(machine_size, 64 * kGiB) / kSmallestFrame;
}

}  // namespace

void ShadowStack::reset(usize machine_size) {
  // The first thread can raise the limit of its stack. The floor is for stacks whose size is not known.
  make_room(most_frames(std::max(machine_size, kernel_thread_id() == process_id() ? 4 * kGiB : 16 * kMiB)));
}

void ShadowStack::reset_for_fiber(usize machine_size, uptr fiber) {
  constexpr usize kForSignalHandlers = 2048;  // which may run on another stack
  make_room(most_frames(machine_size) + kForSignalHandlers);
  activations_[0].variables = fiber;
}

void ShadowStack::make_room(usize wanted) {
  if (wanted > capacity_) {
    // The old activations stay mapped: a fiber that moved to another thread may still point at them.
    const usize size = round_up(wanted * sizeof(Activation), kPageSize);
    activations_ = static_cast<Activation*>(map_pages(size + kPageSize, "a shadow stack"));
    const uptr end = address_of(activations_) + size;
    advise({end, end + kPageSize}, kInstallGuardPages);
    capacity_ = wanted;
  }
  activations_[0] = activations_[1] = {.site = kSiteTraced | kSiteHasId};
}

}  // namespace omnisan
