#include "race/instrumented_code.h"

#include "abi/entry_points.h"
#include "base/containers/vector.h"
#include "base/spin_lock.h"

namespace omnisan {
namespace {

constinit SpinLock<LockRank::kInstrumentedCode> lock;
OMNISAN_GLOBAL Vector<uptr> landmarks OMNISAN_GUARDED_BY(lock);  // one in each instrumented object file, sorted

}  // namespace

void add_instrumented_code(uptr pc, u32 flags) {
  if ((flags & kHasAcquireFence) != 0) program_has_acquire_fence.store(true, std::memory_order_relaxed);
  const Locked locked(lock);
  // A library that is loaded again mostly gets the same addresses.
  const uptr* place = std::ranges::lower_bound(landmarks, pc);
  if (place == landmarks.end() || *place != pc) landmarks.insert(place - landmarks.begin(), pc);
}

uptr code_address_from_low_half(u32 low_half) {
  const Locked locked(lock);
  const auto offset_from = [low_half](uptr landmark) {
    return i64{static_cast<i32>(low_half - static_cast<u32>(landmark))};
  };
  const uptr* nearest =
      std::ranges::min_element(landmarks, {}, [&](uptr landmark) { return std::abs(offset_from(landmark)); });
  return nearest == landmarks.end() ? 0 : *nearest + offset_from(*nearest);
}

}  // namespace omnisan
