#include "race/benign_races.h"

#include "base/containers/vector.h"
#include "base/spin_lock.h"

namespace omnisan {
namespace {

constinit SpinLock<LockRank::kBenignRaces> ranges_lock;
OMNISAN_GLOBAL Vector<Range> ranges OMNISAN_GUARDED_BY(ranges_lock);  // in order, and apart

}  // namespace

void declare_races_benign(Range range) {
  if (range.empty()) return;
  const Locked locked(ranges_lock);
  const usize first = std::ranges::lower_bound(ranges, range.begin, {}, &Range::end) - ranges.begin();
  const usize end = std::ranges::upper_bound(ranges, range.end, {}, &Range::begin) - ranges.begin();
  if (first == end) return ranges.insert(first, range);
  ranges[first] = {std::min(range.begin, ranges[first].begin), std::max(range.end, ranges[end - 1].end)};
  if (end - first > 1) ranges.erase(first + 1, end - first - 1);
}

bool are_races_benign(uptr address) {
  const Locked locked(ranges_lock);
  const Range* found = std::ranges::upper_bound(ranges, address, {}, &Range::end);
  return found != ranges.end() && found->contains(address);
}

}  // namespace omnisan
