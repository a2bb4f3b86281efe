#include "address/guards/variable_guards.h"

#include "address/describe.h"
#include "heap/frames.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

// The frames in which compiled code was last seen to write out of bounds.
struct ExcusedFrame {
  std::atomic<uptr> frame;
  std::atomic<const void*> layout;
};

constinit ExcusedFrame excused_frames[256];

ExcusedFrame& excuse_for(uptr frame) { return excused_frames[hash_mix(frame) % std::size(excused_frames)]; }

bool is_excused(uptr frame) {
  return excuse_for(frame).frame == frame && excuse_for(frame).layout == frame_header(frame).layout;
}

Range changed_part_of_guard(Range variable) {
  const u64 changes = load_unaligned<u64>(pointer_to(variable.end)) ^ kVariableGuard;
  return {variable.end + std::countr_zero(changes) / 8, variable.end + 8 - std::countl_zero(changes) / 8};
}

}  // namespace

void report_damaged_guard(Thread& thread, Caller caller, Range variable) {
  // An optimizer may end a scope on a path that has not started it.
  const bool is_in_scope =
      variable.empty() || first_unaddressable({variable.begin, variable.begin + 1}) != variable.begin;
  if (!is_in_scope || is_excused(frame_around(variable.begin).begin)) return;
  if (!options.detect_address_errors || !options.detect_stack_errors) return;
  if (!is_first_occurrence(Kind::kStackBufferOverflow, hash_mix(thread.stack_id(caller), variable.size()))) return;
  const Range changed = changed_part_of_guard(variable);
  Finding finding{.kind = Kind::kStackBufferOverflow, .address = changed.begin};
  finding.add({.role = Role::kForeignWrite,
               .thread = thread.id,
               .stack = thread.full_stack(caller),
               .range = changed,
               .remark = Remark::kFoundAtScopeEnd});
  finding.subject = describe_address(finding).subject;
  submit(finding);
}

void verify_guards_of_blocks(Thread& thread, Caller caller, uptr frame, uptr oldest_kept) {
  for (uptr block = frame_header(frame).next; block != oldest_kept && block != 0; block = frame_header(block).next) {
    const uptr begin = block + (usize{1} << frame_header(block).offset_log);
    const Range variable{begin, begin + frame_header(block).size};
    if (!has_intact_guard(variable)) report_damaged_guard(thread, caller, variable);
  }
}

void excuse_damage_in_frames(Range write) {
  if (!kStackFrames.contains(write.begin) || FrameSizes::log_at(write.begin) >= FrameSizes::kRegionLog) return;
  const Range first = frame_around(write.begin);
  const uptr end = std::min(write.end, first.begin + std::size(excused_frames) * first.size());
  for (uptr frame = first.begin; frame < end && kStackFrames.contains(frame); frame += first.size()) {
    excuse_for(frame).frame = frame;
    excuse_for(frame).layout = frame_header(frame).layout;
  }
}

}  // namespace omnisan
