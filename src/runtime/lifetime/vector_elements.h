// The life of a vector's elements, as its annotations tell it. address/vectors.h has the check.
#pragma once

#include "address/forbidden_ranges.h"
#include "address/spare_capacity.h"

namespace omnisan {

// The end of the elements in `storage` has moved. False if that is no vector's.
bool move_end_of_vector(Range storage, uptr old_end, uptr new_end);

// The same without looking for the block, where one small element comes or goes and its neighbours tell enough. The
// element before it shows that the storage is live and which history new bytes get, and a ban behind it that this is a
// vector. False if nothing has been done.
OMNISAN_INLINE bool try_move_end_quickly(Range storage, uptr old_end, uptr new_end) {
  const Range element{std::min(old_end, new_end), std::max(old_end, new_end)};
  if (element.begin % 8 + element.size() > 8 || element.empty() || element.begin <= storage.begin ||
      element.end >= storage.end || !Range{kSmallBlocks.begin, kLargeBlocks.end}.contains(element.begin) ||
      has_declared_errors.load(std::memory_order_relaxed)) {
    return false;
  }
  const auto is_banned = [](uptr byte) { return (load_hot(round_down(byte, 8)).unaddressable() >> byte % 8 & 1) != 0; };
  if (is_banned(element.begin - 1)) return false;
  if (new_end < old_end) {
    if (!is_banned(old_end)) return false;
    ban_within_word(element.begin, element.size());
    return true;
  }
  const u64 owner = __omnisan_thread.current_word;
  if (owner != 0 && !load_hot(round_down(element.begin - 1, 8)).born()) return false;
  admit_bytes(round_down(element.begin, 8), byte_mask(element.begin % 8, element.size()),
              owner != 0 ? owner | HotWord::kBornBit : HotWord::kFresh);
  return true;
}

}  // namespace omnisan
