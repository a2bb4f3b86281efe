#include "shadow/memory_state.h"

#include <algorithm>
#include <bit>

#include "base/mapping.h"
#include "shadow/cold_cells.h"

namespace omnisan {
namespace {

constexpr usize kWorthReleasing = 256 * kKiB;

// The offset of the first of the `size` bytes at `bytes` that is not zero, or `size`.
usize first_nonzero(const u8* bytes, usize size) {
  usize at = 0;
  for (; at + 32 <= size; at += 32) {
    u64 any = 0;
    for (usize part = 0; part < 32; part += 8) any |= load_unaligned<u64>(bytes + at + part);
    if (any != 0) break;
  }
  for (; at < size; at += 8) {
    const u64 word = load_unaligned<u64>(bytes + at);
    if (word != 0) return std::min(size, at + std::countr_zero(word) / 8);
  }
  return size;
}

}  // namespace

void clear_shadow(Range range) {
  // Skipping what is clear keeps the shadow of memory that was never poisoned from being allocated.
  const uptr first = first_poisoned(range);
  if (first != range.end) std::memset(shadow_of(first), 0, range.end - first);
}

void set_addressable(Range range, bool addressable) {
  if (range.empty()) return;
  for (uptr word = round_down(range.begin, 8); word < range.end; word += 8) {
    const ByteMask before = ~load_hot(word).unaddressable();
    const ByteMask bytes = bytes_in_range(word, range);
    const ByteMask after = addressable ? before | bytes : before & ~bytes;
    if (after != before) store_hot(word, HotWord::fresh(after));
  }
}

uptr first_unaddressable(Range range) {
  if (range.empty()) return range.end;
  uptr word = round_down(range.begin, 8);
  while (word < range.end) {
    if (word + 32 <= range.end) {
      const u64* hot = hot_of(word);
      u64 any = 0;
      for (int index = 0; index < 4; ++index) any |= hot[index] >> 8 & ~hot[index];
      if (static_cast<ByteMask>(any) == 0) {
        word += 32;
        continue;
      }
    }
    const ByteMask bad = load_hot(word).unaddressable() & bytes_in_range(word, range);
    if (bad != 0) return word + std::countr_zero(bad);
    word += 8;
  }
  return range.end;
}

uptr first_poisoned(Range range) { return range.begin + first_nonzero(shadow_of(range.begin), range.size()); }

void release_planes_but_hot(Range range) {
  const auto release = [](uptr begin, usize size) { zero_and_release({begin, begin + size}); };
  release(shadow_address(range.begin), range.size());
  release_side_pages(range);
  // What these planes hold means nothing without shadow and history.
  if (range.size() < kWorthReleasing) return;
  release(origin_address(range.begin), range.size());
  release(witness_address(range.begin), range.size());
  release(site_address(range.begin), range.size() / 2);
}

void reset_memory(Range range) {
  if (range.empty() || !is_program_memory(range)) return;
  zero_and_release({hot_address(range.begin), hot_address(range.begin) + range.size()});
  release_planes_but_hot(range);
}

}  // namespace omnisan
