#include "lifetime/locals.h"

#include "address/describe.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

// What the variables of the running functions would take on the machine stack.
usize native_size_of_locals() {
  usize size = 0;
  for (const Activation* activation = top_activation(); !is_bottom(*activation); --activation) {
    if (activation->variables == 0 || frame_header(activation->variables).machine_frame != activation->machine_frame)
      continue;
    const FrameHeader& header = frame_header(activation->variables);
    if (header.state != FrameHeader::State::kLive) continue;
    // Variables whose scopes do not overlap may share their place, so only the largest is certain.
    usize largest = 0;
    for (const LocalVariable& variable : std::span(header.layout->variables, header.layout->variable_count)) {
      largest = std::max(largest, variable.size);
    }
    size += largest;
    for (uptr block = header.next; block != 0; block = frame_header(block).next) size += frame_header(block).size;
  }
  return size;
}

[[noreturn]] void report_stack_overflow(Thread& thread, Caller caller) {
  Finding finding{.kind = Kind::kStackOverflow};
  finding.add({.role = Role::kStackExhausted,
               .thread = thread.id,
               .stack = thread.full_stack(caller),
               .range = thread.machine_stack});
  submit(finding);
  exit_after_finding();
}

void give_back(Thread& thread, uptr frame) {
  frame_header(frame).state = FrameHeader::State::kLeft;
  frame_pools[thread].give_back(frame, FrameSizes::log_at(frame));
}

}  // namespace

Origin register_variable(LocalVariable& variable) {
  const Origin origin =
      origin_depot.add_variable({variable.name, variable.function, variable.file, static_cast<u32>(variable.line)});
  __atomic_store_n(&variable.origin, origin.id, __ATOMIC_RELEASE);
  if (fill_pattern == kDefaultFillPattern)
    __atomic_store_n(&variable.origin_twice, origin.id * u64{0x100000001}, __ATOMIC_RELEASE);
  return origin;
}

uptr take_new_frame(Thread& thread, Caller caller, unsigned size_log) {
  if (size_log >= FrameSizes::kRegionLog) report_stack_overflow(thread, caller);
  FramePool& pool = frame_pools[thread];
  if (const uptr frame = pool.take(size_log)) return frame;
  // Endless recursion with large variables would fill the memory long before the machine stack. The walk is made
  // only when the pool has doubled, and the limit is generous since a fiber's stack may be larger than its thread's.
  const usize limit = std::max(2 * thread.machine_stack.size(), 32 * kMiB);
  const usize before = pool.added_bytes();
  const usize after = before + FramePool::bytes_added_at_once(size_log);
  if (after > limit && std::bit_width(after) != std::bit_width(before)) {
    if (native_size_of_locals() + (usize{1} << size_log) / 4 > limit) report_stack_overflow(thread, caller);
  }
  if (!pool.add_frames(size_log)) report_stack_overflow(thread, caller);
  return pool.take(size_log);
}

uptr add_block(Thread& thread, Caller caller, uptr frame, usize size, usize alignment, LocalVariable& variable,
               u32 access_flags) {
  if (size > kTiB) report_stack_overflow(thread, caller);
  const usize offset = std::max(alignment, kFrameLeftGap);
  const uptr block = take_new_frame(thread, caller, std::bit_width(offset + size + gap_after_variable(size) + 15));
  FrameHeader& header = frame_header(block);
  header.variable = &variable;
  header.size = size;
  header.next = std::exchange(frame_header(frame).next, block);
  header.thread = thread.id;
  header.state = FrameHeader::State::kLive;
  header.is_block = true;
  header.offset_log = std::countr_zero(offset);
  start_scope(block + offset, size, variable, origin_of_variable(variable), access_flags);
  return block + offset;
}

void drop_blocks_after(Thread& thread, uptr frame, uptr block) {
  uptr& newest = frame_header(frame).next;
  while (newest != block && newest != 0) {
    FrameHeader& header = frame_header(newest);
    make_unaddressable(newest + (usize{1} << header.offset_log), header.size);
    const uptr dropped = std::exchange(newest, std::exchange(header.next, 0));
    give_back(thread, dropped);
  }
}

void leave_frame(Thread& thread, uptr frame) {
  drop_blocks_after(thread, frame, 0);
  give_back(thread, frame);
}

void abandon_functions(Thread& thread, Range dead) {
  Activation* activation = top_activation();
  for (; !is_bottom(*activation) && dead.contains(activation->machine_frame); --activation) {
    // The activation may name a frame from an earlier function at its depth.
    const uptr frame = std::exchange(activation->variables, 0);
    if (frame == 0) continue;
    const FrameHeader& header = frame_header(frame);
    if (header.state != FrameHeader::State::kLive || header.is_block ||
        header.machine_frame != activation->machine_frame)
      continue;
    for (const LocalVariable& variable : std::span(header.layout->variables, header.layout->variable_count)) {
      make_unaddressable(frame + variable.offset, variable.size);
    }
    leave_frame(thread, frame);
  }
  __omnisan_thread.top =
      address_of(activation) |
      ((activation == top_activation() ? __omnisan_thread.top : activation[1].machine_frame) & kCallbackTag);
}

}  // namespace omnisan
