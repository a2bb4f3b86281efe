#include "address/guards/guard_bytes.h"

#include "address/describe.h"
#include "heap/heap.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

// The first to the last byte of `range` that differs from the pattern.
Range changed_part(Range range) {
  const auto intact = [](uptr address) { return *pointer_to(address) == static_cast<u8>(pattern_at(address)[0]); };
  while (!range.empty() && intact(range.begin)) ++range.begin;
  while (!range.empty() && intact(range.end - 1)) --range.end;
  return range;
}

void report_damage(Thread& thread, const Caller* caller, const Block& block, Kind kind, Range changed, Remark when) {
  if (std::exchange(block.header->reported, true) || !options.detect_address_errors) return;
  if (!is_first_occurrence(kind, hash_mix(block.header->allocated_at))) return;
  Finding finding{.kind = kind, .address = changed.begin};
  finding.add({.role = Role::kForeignWrite,
               .thread = caller != nullptr ? thread.id : kNoThread,
               .stack = caller != nullptr ? thread.full_stack(*caller) : Stack{},
               .range = changed,
               .remark = when});
  describe_block(finding, block);
  submit(finding);
}

}  // namespace

void report_damaged_guard(Thread& thread, const Caller* caller, const Block& block) {
  const Remark when = caller != nullptr ? Remark::kFoundAtFree : Remark::kFoundAtExit;
  const auto guard_after = [](const Block& which) { return changed_part({which.range().end, which.range().end + 16}); };
  if (const Range after = guard_after(block); !after.empty()) {
    // The write may have run on into the bytes before the next block.
    if (const std::optional<Block> next = block_at(block.begin + block.capacity)) {
      if (kSmallBlocks.contains(next->begin)) repair_guard_bytes(*next);
    }
    return report_damage(thread, caller, block, Kind::kHeapOverflow, after, when);
  }
  const std::optional<Block> before = kSmallBlocks.contains(block.begin) ? block_at(block.begin - 1) : std::nullopt;
  if (before && before->is_live() && !guard_after(*before).empty()) return;  // that block's own overflow
  report_damage(thread, caller, block, Kind::kHeapOverflow, changed_part({block.begin - 8, block.begin}), when);
}

void report_damaged_contents(Thread& thread, const Block& block, Remark when) {
  report_damage(thread, nullptr, block, Kind::kUseAfterFree, block.range(), when);
}

}  // namespace omnisan
