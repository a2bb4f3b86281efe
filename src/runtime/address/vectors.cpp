#include "address/vectors.h"

#include "address/forbidden_ranges.h"
#include "address/foreign_growth.h"
#include "address/spare_capacity.h"
#include "heap/heap.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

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

bool lift_outdated_ban(Thread& thread, const Access& access, uptr bad_address) {
  const std::optional<Block> block = block_at(bad_address);
  if (!block || !block->is_live() || !block->header->holds_vector || !block->range().contains(bad_address))
    return false;
  if (declared_error_at(bad_address) || !is_ban_outdated(thread, access, *block, bad_address)) return false;
  admit_elements(watched_part_of(block->range()), HotWord::kFresh);
  return first_unaddressable({bad_address, bad_address + 1}) != bad_address;
}

}  // namespace omnisan
