#include "depot/origin_depot.h"

#include <ranges>

#include "base/allocator.h"
#include "base/containers/vector.h"

namespace omnisan {
namespace {

constexpr u32 kBucketCount = 1 << 20;
constexpr const char* kPurpose = "the origins of uninitialised values";

}  // namespace

void OriginDepot::start(StackDepot& stacks, Limits limits) {
  stacks_ = &stacks;
  limits_ = limits;
  buckets_ = static_cast<std::atomic<u32>*>(map_pages(kBucketCount * sizeof(u32), kPurpose));
  stores_.map(1 << Origin::kIndexBits, kPurpose);
  variables_.map(1 << 24, kPurpose);
}

Origin OriginDepot::add_variable(const Variable& variable) {
  const u32 index = variables_.add();
  if (index == 0) return {};
  variables_[index] = {keep_string(variable.name), keep_string(variable.function), keep_string(variable.file),
                       variable.line};
  return Origin::of(Origin::Kind::kVariable, index);
}

// Past the limit of `stacks_chains` only the chains that exist are found, and the result is else `previous`.
Origin OriginDepot::link(Origin previous, StackId stack, std::atomic<u32>* stacks_chains) {
  std::atomic<u32>& bucket = buckets_[hash_mix(u64{stack} << 32 | previous.id) % kBucketCount];
  const auto matches = [&](const Store& store) { return store.stack == stack && store.previous == previous; };
  for (u32 at = bucket.load(std::memory_order_acquire); at != 0; at = stores_[at].next) {
    if (matches(stores_[at])) return Origin::of(Origin::Kind::kStore, at);
  }

  const bool is_limited = stacks_chains != nullptr && limits_.chains_per_stack != 0;
  if (is_limited && stacks_chains->load(std::memory_order_relaxed) >= limits_.chains_per_stack) return previous;
  const u32 index = find_or_add(stores_, bucket, matches, [&](Store& store) {
    store = {stack, previous, length_of(previous) + (stack != 0 ? 1 : 0)};
    if (is_limited) stacks_chains->fetch_add(1, std::memory_order_relaxed);
  });
  return index != 0 ? Origin::of(Origin::Kind::kStore, index) : previous;
}

Origin OriginDepot::skip(Origin previous) {
  return previous.kind() == Origin::Kind::kStore && store(previous).is_gap() ? previous : link(previous, 0);
}

// The root, a gap, and the last `count` stores of a chain that has more.
Origin OriginDepot::newest_stores(Origin origin, u32 count) {
  Vector<StackId> kept;
  for (; count != 0; origin = store(origin).previous) {
    if (kept.push_back(store(origin).stack) != 0) --count;
  }
  Origin rebuilt = skip(root_of(origin));
  for (const StackId stack : kept | std::views::reverse) rebuilt = link(rebuilt, stack);
  return rebuilt;
}

Origin OriginDepot::chain(Origin previous, StackId stack) {
  if (stack == 0 || limits_.chain_length == 1) return skip(previous);
  const Origin base = is_full(previous) ? newest_stores(previous, limits_.chain_length - 2) : previous;
  const Origin chained = link(base, stack, &stacks_->nodes()[stack].tag);
  return chained != base ? chained : skip(previous);
}

bool OriginDepot::knows(Origin origin) const {
  if (origin.index() == 0) return false;
  switch (origin.kind()) {
    case Origin::Kind::kVariable: return origin.index() < variables_.size();
    case Origin::Kind::kStore: return origin.index() < stores_.size();
    default: return origin.index() < stacks_->nodes().size();
  }
}

Origin OriginDepot::root_of(Origin origin) const {
  while (origin.kind() == Origin::Kind::kStore) origin = store(origin).previous;
  return origin;
}

}  // namespace omnisan
