#include "uninit/uninit.h"

#include "address/describe.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

void add_origin_chain(Finding& finding, Origin origin) {
  if (!origin_depot.knows(origin)) origin = {};
  for (; origin.kind() == Origin::Kind::kStore; origin = origin_depot.store(origin).previous) {
    finding.add({.role = Role::kStore, .stack = frames_of(origin_depot.store(origin).stack)});
  }
  finding.subject = hash_mix(origin.id) | 1;
  if (origin.id == 0) {
    finding.add({.role = Role::kUnknownOrigin});
  } else if (origin.kind() == Origin::Kind::kVariable) {
    const OriginDepot::Variable& variable = origin_depot.variable(origin);
    finding.add({.role = Role::kVariableOrigin,
                 .name = variable.name,
                 .function = variable.function,
                 .file = variable.file,
                 .line = variable.line});
  } else {
    const Role role = origin.kind() == Origin::Kind::kHeap ? Role::kHeapOrigin : Role::kMarkedOrigin;
    finding.add({.role = role, .stack = frames_of(origin.index())});
  }
}

void report_use(Thread& thread, const Access& access, uptr address, Origin origin) {
  if (!options.detect_uninitialized) return;
  if (expected_use.expected) {
    expected_use = {true, true, origin};
    return;
  }
  const Origin root = origin_depot.knows(origin) ? origin_depot.root_of(origin) : Origin{};
  if (!is_first_occurrence(Kind::kUninitialized, u64{thread.stack_id(access.caller)} << 32 | root.id)) return;
  Finding finding{.kind = Kind::kUninitialized, .address = address};
  finding.add(access.evidence(thread)).role = Role::kUse;
  add_origin_chain(finding, origin);
  submit(finding);
}

}  // namespace

OMNISAN_KEEPS_REGISTERS Origin add_to_chain(Thread& thread, Caller caller, Origin previous) {
  return origin_depot.chain(origin_depot.knows(previous) ? previous : Origin{}, thread.stack_id(caller));
}

OMNISAN_KEEPS_REGISTERS Origin add_gap(Origin previous) { return origin_depot.skip(previous); }

void copy_with_shadow(Thread& thread, const Caller* caller, uptr to, uptr from, usize size) {
  const Range target{to, to + size};
  const uptr first = first_poisoned({from, from + size});
  if (first == from + size || !can_hold_poison(thread, to)) {
    std::memmove(pointer_to(to), pointer_to(from), size);
    return clear_shadow(target);
  }
  std::memmove(pointer_to(to), pointer_to(from), size);
  std::memmove(shadow_of(to), shadow_of(from), size);

  // Against the direction of the move, so that no origin is overwritten before it is read.
  const uptr lowest = round_down(to + (first - from), 4);
  const usize granules = (round_up(target.end, 4) - lowest) / 4;
  Origin source{~u32{0}};
  Origin chained;
  for (usize step = 0; step < granules; ++step) {
    const uptr granule = lowest + 4 * (to > from ? granules - 1 - step : step);
    const usize skipped = granule < to ? to - granule : 0;
    const u32 poison = load_unaligned<u32>(shadow_of(granule)) >> 8 * skipped;
    if (poison == 0) continue;
    const uptr poisoned_byte = granule + skipped + std::countr_zero(poison) / 8;
    const Origin origin{*origin_of(poisoned_byte - to + from) & Origin::kUsedBits};
    if (origin != source) chained = caller != nullptr ? chain_origin(thread, *caller, origin) : origin;
    source = origin;
    witness_granule(granule, target, chained);
  }
}

void move_to_new_block(Thread& thread, uptr to, uptr from, usize size) {
  if (!is_poisoned({from, from + size})) return copy_with_shadow(thread, nullptr, to, from, size);
  // Blocks are aligned alike, so a byte keeps its expected value, and whole words keep the evidence of foreign writes.
  const usize whole = round_down(size, 8);
  heal({from + whole - std::min<usize>(whole, 8), from + size});
  for (usize at = 0; at < whole; at += 8) {
    const auto poison = load_unaligned<u64>(shadow_of(from) + at);
    *pointer_to<u64>(to + at) = *pointer_to<u64>(from + at);
    store_unaligned(shadow_of(to) + at, poison);
    if (poison == 0) continue;
    const auto origins = load_unaligned<u64>(origin_of(from) + at / 4);
    store_unaligned(origin_of(to) + at / 4, origins);
    if ((origins & kHasWitness * u64{0x100000001}) != 0)
      store_unaligned(witness_of(to) + at, load_unaligned<u64>(witness_of(from) + at));
  }
  copy_with_shadow(thread, nullptr, to + whole, from + whole, size - whole);
}

void check_initialized(Thread& thread, const Access& access) {
  if (first_poisoned(access.range) == access.range.end) return;
  const Origin origin = heal_and_find_origin(access.range);
  const uptr first = first_poisoned(access.range);
  if (first != access.range.end) report_use(thread, access, first, origin);
}

void report_uninitialized_use(Thread& thread, Caller caller, Origin origin) {
  report_use(thread, {caller}, 0, {origin.id & Origin::kUsedBits});
}

}  // namespace omnisan
