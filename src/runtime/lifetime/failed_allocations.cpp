#include "lifetime/failed_allocations.h"

#include "address/describe.h"
#include "heap/large_blocks.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

void end_at_failure(Thread& thread, Caller caller, Kind kind, Remark what, u64 number) {
  if (options.allocator_may_return_null) return;
  Finding finding{.kind = kind};
  finding.add({.role = Role::kRemark,
               .thread = thread.id,
               .stack = thread.full_stack(caller),
               .remark = what,
               .number = number});
  submit(finding);
  exit_after_finding();
}

}  // namespace

void note_failed_allocation(Thread& thread, Caller caller, usize size) {
  if (size == kOverflowedSize) {
    end_at_failure(thread, caller, Kind::kCallocOverflow, Remark::kSizeOverflows, 0);
  } else if (size > kLargeBlocks.size() / 2 || is_over_size_limit(size)) {
    end_at_failure(thread, caller, Kind::kAllocationTooBig, Remark::kSizeTooBig, size);
  } else {
    end_at_failure(thread, caller, Kind::kOutOfMemory, Remark::kNoMemoryLeft, size);
  }
}

void note_invalid_alignment(Thread& thread, Caller caller, usize alignment) {
  end_at_failure(thread, caller, Kind::kInvalidAlignment, Remark::kBadAlignment, alignment);
}

}  // namespace omnisan
