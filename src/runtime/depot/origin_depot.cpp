#include "depot/origin_depot.h"

#include "base/allocator.h"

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

Origin OriginDepot::chain(Origin previous, StackId stack) {
  if (is_full(previous)) return previous;
  std::atomic<u32>& bucket = buckets_[hash_mix(u64{stack} << 32 | previous.id) % kBucketCount];
  const auto matches = [&](const Store& store) { return store.stack == stack && store.previous == previous; };
  for (u32 at = bucket.load(std::memory_order_acquire); at != 0; at = stores_[at].next) {
    if (matches(stores_[at])) return Origin::of(Origin::Kind::kStore, at);
  }

  std::atomic<u32>& chains = stacks_->nodes()[stack].tag;
  if (limits_.chains_per_stack != 0 && chains.load(std::memory_order_relaxed) >= limits_.chains_per_stack) {
    return previous;
  }
  const u32 index = find_or_add(stores_, bucket, matches, [&](Store& store) {
    store = {stack, previous, length_of(previous) + 1};
    chains.fetch_add(1, std::memory_order_relaxed);
  });
  return index != 0 ? Origin::of(Origin::Kind::kStore, index) : previous;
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
