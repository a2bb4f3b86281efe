#include "track/block_table.h"

#include <algorithm>
#include <utility>

namespace omnisan::track {
namespace {

constexpr usize kLeastCapacity = 256;

}  // namespace

usize BlockHash::Shard::position_of(u64 key) const {
  usize at = home_of(key);
  while (entries[at].key != key && entries[at].key != 0) at = (at + 1) & (capacity - 1);
  return at;
}

// Later entries of the same run move up, so that no lookup stops early at the hole.
void BlockHash::Shard::erase(usize hole) {
  const usize mask = capacity - 1;
  for (usize at = (hole + 1) & mask; entries[at].key != 0; at = (at + 1) & mask) {
    if (((at - home_of(entries[at].key)) & mask) >= ((at - hole) & mask))
      entries[std::exchange(hole, at)] = entries[at];
  }
  entries[hole] = {};
  --size;
}

bool BlockHash::resize(Shard& shard, usize capacity) {
  auto* entries = static_cast<Entry*>(regions_.map_own(capacity * sizeof(Entry)));
  if (entries == nullptr) return false;
  const std::span old(std::exchange(shard.entries, entries), std::exchange(shard.capacity, capacity));
  for (const Entry& entry : old) {
    if (entry.key != 0) entries[shard.position_of(entry.key)] = entry;
  }
  if (!old.empty()) regions_.unmap_own(old.data(), old.size_bytes());
  return true;
}

bool BlockHash::put(u64 key, Block block) {
  Shard& shard = shard_of(key);
  const Locked locked(shard.lock);
  if (4 * shard.size >= 3 * shard.capacity && !resize(shard, std::max(kLeastCapacity, 2 * shard.capacity)))
    return false;
  shard.entries[shard.position_of(key)] = {key, block};
  ++shard.size;
  return true;
}

Block BlockHash::take(u64 key) {
  Shard& shard = shard_of(key);
  const Locked locked(shard.lock);
  if (shard.size == 0) return {};
  const usize at = shard.position_of(key);
  const Block block = shard.entries[at].block;
  if (!block) return {};
  shard.erase(at);
  if (shard.capacity > 4 * kLeastCapacity && 16 * shard.size < shard.capacity) resize(shard, shard.capacity / 4);
  return block;
}

void BlockHash::take_each(FunctionRef<bool(u64, Block)> take) {
  for (Shard& shard : shards_) {
    const Locked locked(shard.lock);
    for (usize at = 0; at < shard.capacity; ++at) {
      const Entry& entry = shard.entries[at];
      while (entry.key != 0 && take(entry.key, entry.block)) shard.erase(at);
    }
  }
}

bool BlockTable::start(bool blocks_are_apart) {
  blocks_are_apart_ = blocks_are_apart;
  leaves_ = static_cast<std::atomic<Leaf>*>(regions_.map_own(kLeafCount * sizeof(Leaf)));
  return leaves_ != nullptr;
}

bool BlockTable::put(uptr address, Block block) {
  if (block.size < kSmallSize && has_cell(address) && find_cell(address) == nullptr) add_leaf(address);
  return put_small(address, block) || others_.put(address, block);
}

void BlockTable::add_leaf(uptr address) {
  constexpr usize kLeafBytes = kCellsPerLeaf * sizeof(u32);
  const auto leaf = static_cast<Leaf>(regions_.map_own(kLeafBytes));
  if (leaf == nullptr) return;
  Leaf missing = nullptr;
  if (!leaves_[address >> kLeafShift].compare_exchange_strong(missing, leaf)) regions_.unmap_own(leaf, kLeafBytes);
}

}  // namespace omnisan::track
