#include "address/address.h"

#include "address/describe.h"
#include "address/vectors.h"
#include "heap/heap.h"
#include "report/reporter.h"
#include "shadow/memory_state.h"

namespace omnisan {
namespace {

// The program goes on and may write there, which must not be reported again when the block is verified.
void excuse_damage(const Block& block, uptr address) {
  block.header->reported = true;
  if (block.range().contains(address)) return;
  if (const std::optional<Block> next = block_at(block.begin + block.capacity)) next->header->reported = true;
}

bool is_wanted(Kind kind) {
  switch (kind) {
    case Kind::kUseAfterReturn: return options.detect_stack_errors && options.detect_stack_use_after_return;
    case Kind::kStackBufferOverflow:
    case Kind::kUseAfterScope: return options.detect_stack_errors;
    default: return true;
  }
}

}  // namespace

bool check_address(Thread& thread, const Access& access) {
  Range range = access.range;
  const bool plausible = is_program_memory(range);
  if (!plausible) {
    // A wild pointer faults by itself. A wild size runs into the end of its object.
    if (!is_program_memory(range.begin)) return false;
    range.end = range.begin + 64 * kMiB;
    if (!is_program_memory(range)) return false;
  }
  uptr bad = first_unaddressable(range);
  if (bad != range.end && lift_outdated_ban(thread, access, bad)) bad = first_unaddressable(range);
  if (bad == range.end) return plausible;
  if (access.wants(kChecksAddress)) report_bad_access(thread, access, bad);
  return false;
}

void report_bad_access(Thread& thread, const Access& access, uptr bad_address) {
  if (!options.detect_address_errors) return;
  // The same code may go wrong on blocks from different places, and those are different bugs.
  const std::optional<Block> block = block_at(bad_address);
  if (block) excuse_damage(*block, bad_address);
  const u64 source = block ? hash_mix(block->header->allocated_at, block->is_live() ? 1 : 0) : 0;
  if (!is_first_occurrence(Kind::kHeapOverflow, hash_mix(thread.stack_id(access.caller), source))) return;

  Finding finding{.address = bad_address};
  finding.add(access.evidence(thread));
  const Description description = describe_address(finding);
  finding.kind = description.error;
  finding.subject = description.subject;
  if (is_wanted(finding.kind)) submit(finding);
}

void report_overlap(Thread& thread, const Access& write, Range source) {
  if (!options.detect_address_errors) return;
  if (!is_first_occurrence(Kind::kOverlappingCopy, thread.stack_id(write.caller))) return;
  Finding finding{.kind = Kind::kOverlappingCopy, .address = std::max(write.range.begin, source.begin)};
  finding.add(write.evidence(thread));
  finding.add({.role = Role::kOverlap, .range = source});
  describe_address(finding);
  submit(finding);
}

}  // namespace omnisan
