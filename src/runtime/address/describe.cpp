#include "address/describe.h"

#include "address/forbidden_ranges.h"
#include "address/globals.h"
#include "address/hidden_state.h"
#include "address/initialization_order.h"
#include "address/memory_names.h"
#include "heap/frames.h"
#include "heap/heap.h"
#include "report/delivery.h"
#include "report/reporter.h"
#include "symbolize/symbolize.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

// Of an unaddressable byte within a live object.
Kind error_inside(uptr address, Kind otherwise) { return declared_error_at(address).value_or(otherwise); }

// An address in the gap between two blocks belongs to the nearer, and rather to a live one.
std::optional<Block> nearest_block(uptr address) {
  const auto used = [](const std::optional<Block>& block) { return block && (block->is_live() || block->is_freed()); };
  const std::optional<Block> own = block_at(address);
  if (!own || (used(own) && own->range().contains(address))) return own;
  const std::optional<Block> next = block_at(own->begin + own->capacity);
  if (!used(next) || !used(own)) return used(own) ? own : used(next) ? next : std::nullopt;
  if (own->is_live() != next->is_live()) return own->is_live() ? own : next;
  return remoteness(address, own->range()) <= remoteness(address, next->range()) ? own : next;
}

Description describe_heap(Finding& finding, const Block& block) {
  describe_block(finding, block);
  const BlockHeader& header = *block.header;
  const bool inside = block.range().contains(finding.address);
  const bool in_array_cookie =
      header.family == Family::kNewArray && finding.address - block.begin < 8 && !declared_error_at(finding.address);
  const Kind ban = header.holds_vector ? Kind::kContainerOverflow : Kind::kUseAfterPoison;
  const Kind error = inside && block.is_freed()   ? Kind::kUseAfterFree
                     : inside && !in_array_cookie ? error_inside(finding.address, ban)
                                                  : Kind::kHeapOverflow;
  const u64 detail = block.is_freed() ? header.freed_at : finding.address < block.begin ? 1 : 0;
  return {error, hash_mix(header.allocated_at, detail), block};
}

// Descriptions vanish with their library.
bool is_loaded(const void* description) {
  u64 first_word = 0;
  return try_read_memory(&first_word, address_of(description), sizeof first_word);
}

Description describe_frame(Finding& finding) {
  const uptr frame = frame_around(finding.address).begin;
  const FrameHeader header = frame_header(frame);
  if (header.state == FrameHeader::State::kUnused || !is_loaded(header.layout)) return {Kind::kStackBufferOverflow};

  const auto range_of = [&](const LocalVariable& variable) {
    const uptr begin = frame + (header.is_block ? uptr{1} << header.offset_log : variable.offset);
    return Range{begin, begin + (header.is_block ? header.size : variable.size)};
  };
  const std::span variables = header.is_block ? std::span(header.variable, 1)
                                              : std::span(header.layout->variables, header.layout->variable_count);
  if (variables.empty()) return {Kind::kStackBufferOverflow};
  const LocalVariable& nearest = *std::ranges::min_element(
      variables, {}, [&](const LocalVariable& variable) { return remoteness(finding.address, range_of(variable)); });

  finding.add({.role = Role::kLocalVariable,
               .thread = header.thread,
               .range = range_of(nearest),
               .name = nearest.name,
               .function = nearest.function,
               .file = nearest.file,
               .line = static_cast<u32>(nearest.line)});
  const bool left = header.state == FrameHeader::State::kLeft;
  // A block is left at the end of its scope as well as at a return.
  const Kind error = !range_of(nearest).contains(finding.address) && !left ? Kind::kStackBufferOverflow
                     : left && !header.is_block                            ? Kind::kUseAfterReturn
                     : left                                                ? Kind::kUseAfterScope
                            : error_inside(finding.address, Kind::kUseAfterScope);
  return {error, address_of(&nearest)};
}

Description describe_guarded_global(Finding& finding, const GuardedGlobal& global) {
  finding.add(evidence_of_global(global));
  const bool inside = global.range().contains(finding.address);
  const Kind ban = is_order_checked(global) ? Kind::kInitializationOrder : Kind::kUseAfterPoison;
  return {inside ? error_inside(finding.address, ban) : Kind::kGlobalOverflow, global.storage};
}

bool describe_symbol(Finding& finding) {
  const Delivery under_way(finding.unconfirmed_by == nullptr);
  return symbolize_data(finding.address, [&](const GlobalVariable& global) {
    finding.add({.role = Role::kGlobalVariable,
                 .range = global.range,
                 .name = keep_string(global.name),
                 .function = keep_string(global.module),
                 .file = keep_string(global.file),
                 .line = global.line});
  });
}

void describe_earlier_owners(Finding& finding) {
  constexpr usize kMostOwners = 4;
  usize told = 0;
  for (u32 seat = 0; seat < thread_registry.seat_count(); ++seat) {
    const ThreadHeap* heap = thread_heaps.find(thread_registry.in_seat(seat));
    for (usize age = 0; heap != nullptr && age < heap->past_blocks.size() && told < kMostOwners; ++age) {
      const PastBlock past = heap->past_blocks[age];
      if (!past.range.contains(finding.address)) continue;
      finding.add({.role = Role::kEarlierOwner,
                   .thread = past.allocated_by,
                   .stack = frames_of(past.allocated_at),
                   .range = past.range});
      finding.add({.role = Role::kFreed, .thread = past.freed_by, .stack = frames_of(past.freed_at)});
      ++told;
    }
  }
}

}  // namespace

Description describe_address(Finding& finding) {
  const uptr address = finding.address;
  if (const std::optional<Block> block = nearest_block(address)) return describe_heap(finding, *block);
  if (kSmallBlocks.contains(address) || kLargeBlocks.contains(address)) return {Kind::kHeapOverflow};
  if (kStackFrames.contains(address) && FrameSizes::log_at(address) < FrameSizes::kRegionLog) {
    return describe_frame(finding);
  }
  if (const std::optional<GuardedGlobal> global = global_near(address))
    return describe_guarded_global(finding, *global);
  if (const char* state = name_of_hidden_state(address)) {
    finding.add({.role = Role::kGlobalVariable,
                 .range = {address, address + 1},
                 .name = state,
                 .function = kHiddenStateModule});
  } else if (!describe_symbol(finding)) {
    thread_registry.for_each([&](const Thread& thread) {
      if (thread.machine_stack.contains(address)) finding.add({.role = Role::kThreadStack, .thread = thread.id});
    });
  }
  return {is_program_memory(address) ? error_inside(address, Kind::kUseAfterPoison) : Kind::kUseAfterPoison};
}

void describe_block(Finding& finding, const Block& block) {
  constexpr const char* kAllocators[] = {"malloc", "operator new", "operator new[]"};
  const BlockHeader& header = *block.header;
  finding.add({.role = Role::kHeapBlock,
               .thread = header.allocated_by,
               .stack = frames_of(header.allocated_at),
               .range = block.range(),
               .name = kAllocators[static_cast<usize>(header.family)],
               .alignment = header.alignment_log != 0 ? usize{1} << header.alignment_log : 0});
  if (block.is_freed())
    finding.add({.role = Role::kFreed, .thread = header.freed_by, .stack = frames_of(header.freed_at)});
  describe_earlier_owners(finding);
}

void submit(Finding& finding) {
  if (add_to_finding != nullptr) add_to_finding(finding);
  thread_registry.add_creations(finding);
  name_memory(finding);
  const bool is_address_error = finding.kind >= Kind::kHeapOverflow && finding.kind <= Kind::kContainerOverflow;
  if (is_address_error && on_address_error != nullptr && !is_suppressed(finding)) on_address_error(finding);
  report(finding);
}

}  // namespace omnisan
