#include "address/vectors.h"

#include "address/forbidden_ranges.h"
#include "address/foreign_growth.h"
#include "heap/heap.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

OMNISAN_INLINE HotWord load_unlocked(uptr word) {
  HotWord hot = load_hot(word);
  for (Backoff backoff; hot.locked(); hot = load_hot(word)) backoff.wait();
  return hot;
}

// Unlike set_addressable, these two keep the history of the word's other bytes.

OMNISAN_INLINE void ban_bytes(uptr word, ByteMask bytes) {
  const HotWord hot = load_unlocked(word);
  const HotWord banned{(hot.bits | HotWord::byte_bits(bytes, false)) & ~u64{bytes}};
  const bool keeps_history =
      hot.has_history() && banned.unaddressable() != 0xff && (banned.touched() != 0 || hot.cold() != Cold::kStale);
  store_hot(word, keeps_history ? banned.bits : HotWord::fresh(~banned.unaddressable()));
}

// `history` is for a word that has none.
OMNISAN_INLINE void admit_bytes(uptr word, ByteMask bytes, u64 history) {
  const HotWord hot = load_unlocked(word);
  bytes &= hot.unaddressable();
  if (bytes == 0) return;
  if (hot.bits == HotWord::kUnaddressable) return store_hot(word, history | HotWord::fresh(bytes));
  const bool counts_as_written = !hot.has_history() || (hot.born() && hot.owner() == __omnisan_thread.current_word);
  store_hot(word, counts_as_written ? hot.bits & ~HotWord::byte_bits(bytes, false) : hot.bits | bytes);
}

// Whether anything has written near `address` since the ban.
bool is_written_near(const Block& block, uptr address) {
  constexpr usize kReach = 64;
  const Range near{std::max(address - kReach, block.begin), std::min(address + kReach, block.range().end)};
  for (uptr word = round_down(near.begin, 8); word < near.end; word += 8) {
    const ByteMask banned = load_hot(word).unaddressable() & bytes_in_range(word, near);
    if ((nonzero_bytes(*pointer_to<u64>(word) ^ fill_pattern) & banned) != 0) return true;
  }
  return false;
}

bool is_ban_outdated(Thread& thread, const Access& access, const Block& block, uptr address) {
  // A library function's access may be checked after it has written.
  if (!access.caller.instrumented ||
      ((access.function == nullptr || !access.writes()) && is_written_near(block, address)))
    return true;
  // The other two tests are slow. What they have once decided for this code, as a finding or not, needs no second look.
  const u64 place = hash_mix(thread.stack_id(access.caller), block.header->allocated_at);
  return !is_first_occurrence(Kind::kContainerOverflow, place) ||
         (access.writes() && may_construct_for_foreign_code(access.caller, block)) ||
         is_within_some_vector(thread, block, address);
}

}  // namespace

void ban_spare_capacity(Range range) {
  for (uptr word = round_down(range.begin, 8); word < range.end; word += 8) {
    const ByteMask bytes = bytes_in_range(word, range);
    if (bytes == 0xff) {
      *pointer_to<u64>(word) = fill_pattern;
      store_hot(word, HotWord::kUnaddressable);
      continue;
    }
    for (uptr at = std::max(word, range.begin); at < std::min(word + 8, range.end); ++at)
      *pointer_to(at) = fill_pattern >> at % 8 * 8;
    ban_bytes(word, bytes);
  }
}

void admit_elements(Range range, u64 history) {
  for (uptr word = round_down(range.begin, 8); word < range.end; word += 8)
    admit_bytes(word, bytes_in_range(word, range), history);
}

bool lift_outdated_ban(Thread& thread, const Access& access, uptr bad_address) {
  const std::optional<Block> block = block_at(bad_address);
  if (!block || !block->is_live() || !block->header->holds_vector || !block->range().contains(bad_address))
    return false;
  if (declared_error_at(bad_address) || !is_ban_outdated(thread, access, *block, bad_address)) return false;
  admit_elements(watched_part_of(block->range()), HotWord::kFresh);
  return first_unaddressable({bad_address, bad_address + 1}) != bad_address;
}

}  // namespace omnisan
