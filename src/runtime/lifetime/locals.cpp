#include "lifetime/locals.h"

#include "abi/fnv.h"
#include "address/describe.h"
#include "base/containers/hash_map.h"
#include "base/process_maps.h"
#include "heap/heap.h"
#include "lifetime/fibers.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

// What the variables of the running functions would take on the machine stack.
usize native_size_of_locals() {
  usize size = 0;
  for (const Activation* activation = top_activation(); !is_bottom(*activation); --activation) {
    if (activation->variables == 0) continue;
    const FrameHeader& header = frame_header(activation->variables);
    if (!header.is_live_for(activation->machine_frame)) continue;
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

// A fiber's stack may be larger than its thread's. Of one that was not announced, the memory around it is the measure.
usize room_on_present_stack(const Thread& thread) {
  const uptr here = top_activation()->machine_frame;
  if (const Range stack = running_stack(thread); stack.contains(here)) return stack.size();
  if (const std::optional<Block> block = block_at(here)) return block->header->size;
  usize size = 0;
  for_each_process_mapping([&](const ProcessMapping& mapping) {
    if (mapping.range.contains(here)) size = std::min(mapping.range.size(), kGiB);
  });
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

constinit SpinLock<LockRank::kVariables> variables_lock;
OMNISAN_GLOBAL HashMap<Origin> known_variables OMNISAN_GUARDED_BY(variables_lock);  // by a hash of their descriptions

// A library that is loaded again gets the origins that it had.
Origin origin_for(const OriginDepot::Variable& variable) {
  u64 key = variable.line;
  for (const char* text : {variable.name, variable.function, variable.file}) key = hash_mix(key ^ fnv1a(text));
  const Locked locked(variables_lock);
  Origin& origin = known_variables[key | 1];
  if (origin.id == 0) origin = origin_depot.add_variable(variable);
  return origin;
}

void give_back(Thread& thread, uptr frame) {
  frame_header(frame).state = FrameHeader::State::kLeft;
  frame_pools[thread].give_back(frame, FrameSizes::log_at(frame));
}

}  // namespace

Origin register_variable(LocalVariable& variable) {
  const Origin origin = origin_for({variable.name, variable.function, variable.file, static_cast<u32>(variable.line)});
  __atomic_store_n(&variable.origin, origin.id, __ATOMIC_RELEASE);
  if (fill_pattern == kDefaultFillPattern)
    __atomic_store_n(&variable.origin_twice, origin.id * u64{0x100000001}, __ATOMIC_RELEASE);
  return origin;
}

// A block's header has no room for it, so it lies in the gap before the variable.
uptr machine_frame_of(uptr frame) {
  const FrameHeader& header = frame_header(frame);
  return (header.is_block ? *pointer_to<uptr>(frame) : header.machine_frame) & ~kCallbackTag;
}

uptr take_new_frame(Thread& thread, Caller caller, unsigned size_log) {
  if (size_log >= FrameSizes::kRegionLog) report_stack_overflow(thread, caller);
  FramePool& pool = frame_pools[thread];
  if (const uptr frame = pool.take(size_log)) return frame;
  // Endless recursion with large variables would fill the memory long before the machine stack. The walk is made
  // only when the pool has doubled.
  const usize limit = std::max(2 * thread.machine_stack.size(), 32 * kMiB);
  const usize before = pool.added_bytes();
  const usize after = before + FramePool::bytes_added_at_once(size_log);
  if (after > limit && std::bit_width(after) != std::bit_width(before) &&
      native_size_of_locals() + (usize{1} << size_log) / 4 > std::max(limit, 2 * room_on_present_stack(thread))) {
    report_stack_overflow(thread, caller);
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
  *pointer_to<uptr>(block) = frame_header(frame).machine_frame;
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

void abandon_frame(Thread& thread, uptr frame) {
  // Not by its layout, which may have been unloaded under a fiber that never went on.
  make_unaddressable(frame, frame_around(frame).size());
  leave_frame(thread, frame);
}

void abandon_functions(Thread& thread, Range dead) {
  Activation* activation = top_activation();
  for (; !is_bottom(*activation) && dead.contains(activation->machine_frame); --activation) {
    // The activation may name a frame from an earlier function at its depth.
    const uptr frame = std::exchange(activation->variables, 0);
    if (frame != 0 && frame_header(frame).is_live_for(activation->machine_frame)) abandon_frame(thread, frame);
  }
  __omnisan_thread.top =
      address_of(activation) |
      ((activation == top_activation() ? __omnisan_thread.top : activation[1].machine_frame) & kCallbackTag);
}

}  // namespace omnisan
