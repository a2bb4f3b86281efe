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
template <bool kGrows>
OMNISAN_INLINE bool try_change_last_element(Range storage, Range element) {
  const uptr word = round_down(element.begin, 8);
  if (element.end > word + 8 || element.begin <= storage.begin || element.end >= storage.end ||
      !Range{kSmallBlocks.begin, kLargeBlocks.end}.contains(word) ||
      has_declared_errors.load(std::memory_order_relaxed)) {
    return false;
  }
  const auto is_banned = [](uptr byte, HotWord its_word) { return (its_word.unaddressable() >> byte % 8 & 1) != 0; };
  const HotWord hot = load_hot(word);
  const HotWord before = load_hot(round_down(element.begin - 1, 8));
  if (hot.locked() || is_banned(element.begin - 1, before)) return false;
  if constexpr (kGrows) {
    const u64 owner = __omnisan_thread.current_word;
    if (owner != 0 && !before.born()) return false;
    admit_bytes(word, hot, byte_mask(element.begin % 8, element.size()),
                owner != 0 ? owner | HotWord::kBornBit : HotWord::kFresh);
  } else {
    if (!is_banned(element.end, load_hot(round_down(element.end, 8)))) return false;
    ban_within_word(element.begin, element.size(), hot);
  }
  return true;
}

OMNISAN_INLINE bool try_move_end_quickly(Range storage, uptr old_end, uptr new_end) {
  return new_end < old_end ? try_change_last_element<false>(storage, {new_end, old_end})
                           : try_change_last_element<true>(storage, {old_end, new_end});
}

}  // namespace omnisan
