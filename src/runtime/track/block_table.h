// The size and the owner of every live block, by its address. Kept beside the heap, so that blocks keep their sizes
// and places under any allocator. Thread-safe.
#pragma once

#include "base/function_ref.h"
#include "track/region_table.h"

namespace omnisan::track {

struct Block {
  u64 size : 63 - kOwnerBits;
  u64 owner : kOwnerBits;
  u64 exists : 1;

  static constexpr Block of(usize size, Owner owner) { return {size, owner, 1}; }
  explicit operator bool() const { return exists != 0; }
};
static_assert(sizeof(Block) == 8);

// A map from non-zero keys to blocks, which shrinks again as they leave.
class BlockHash {
 public:
  constexpr explicit BlockHash(RegionTable& regions) : regions_(regions) {}

  // The key must be new. False if there is no memory.
  bool put(u64 key, Block block);
  Block take(u64 key);
  // Removes each entry for which `take` returns true.
  void take_each(FunctionRef<bool(u64 key, Block)> take);

 private:
  struct Entry {
    u64 key;
    Block block;
  };

  // Linear probing, at most three quarters full.
  struct alignas(64) Shard {
    SpinLock<LockRank::kBlockShard> lock;
    Entry* entries OMNISAN_GUARDED_BY(lock) = nullptr;
    usize capacity OMNISAN_GUARDED_BY(lock) = 0;
    usize size OMNISAN_GUARDED_BY(lock) = 0;

    usize home_of(u64 key) const OMNISAN_REQUIRES(lock) { return hash_mix(key) & (capacity - 1); }
    usize position_of(u64 key) const OMNISAN_REQUIRES(lock);
    void erase(usize hole) OMNISAN_REQUIRES(lock);
  };

  Shard& shard_of(u64 key) { return shards_[hash_mix(key) >> 60]; }
  bool resize(Shard& shard, usize capacity) OMNISAN_REQUIRES(shard.lock);

  RegionTable& regions_;
  Shard shards_[16];
};

// Most blocks are small and are made and freed near their neighbours. Each of those takes the 32-bit cell that
// belongs to its 32 bytes of address space, which needs no lock and shares their locality. A block that is larger,
// or finds the cell taken, goes to the hash.
//
//     cell  size:9 | owner:20 | used:1 | the address's bits 3 and 4:2
class BlockTable {
 public:
  constexpr explicit BlockTable(RegionTable& regions) : regions_(regions), others_(regions) {}

  // `blocks_are_apart` promises that no two blocks start within 32 bytes, so that no cell is ever contested.
  bool start(bool blocks_are_apart);

  // The address must be new. False if there is no memory.
  bool put(uptr address, Block block);

  // The quick part of `put`. False if the block's cell is not ready and vacant.
  OMNISAN_INLINE bool put_small(uptr address, Block block) {
    std::atomic<u32>* cell = find_cell(address);
    u32 vacant = 0;
    if (cell == nullptr || block.size >= kSmallSize || cell->load(std::memory_order_relaxed) != vacant) return false;
    if (!blocks_are_apart_)
      return cell->compare_exchange_strong(vacant, pack(address, block), std::memory_order_relaxed);
    cell->store(pack(address, block), std::memory_order_relaxed);
    return true;
  }

  OMNISAN_INLINE Block take(uptr address) {
    std::atomic<u32>* cell = find_cell(address);
    const u32 packed = cell != nullptr ? cell->load(std::memory_order_relaxed) : 0;
    if ((packed & 7) != mark_of(address)) return others_.take(address);
    cell->store(0, std::memory_order_relaxed);
    return Block::of(packed >> (kOwnerBits + 3), packed >> 3 & ((1 << kOwnerBits) - 1));
  }

 private:
  static constexpr usize kSmallSize = 512;
  static constexpr unsigned kCellShift = 5;
  static constexpr unsigned kLeafShift = 26;
  static constexpr usize kCellsPerLeaf = usize{1} << (kLeafShift - kCellShift);
  static constexpr usize kLeafCount = usize{1} << (47 - kLeafShift);

  using Leaf = std::atomic<u32>*;

  static constexpr bool has_cell(uptr address) { return address % 8 == 0 && address >> kLeafShift < kLeafCount; }
  static constexpr u32 mark_of(uptr address) { return 4 | (address >> 3 & 3); }
  static constexpr u32 pack(uptr address, Block block) {
    return static_cast<u32>(block.size) << (kOwnerBits + 3) | static_cast<u32>(block.owner) << 3 | mark_of(address);
  }

  OMNISAN_INLINE std::atomic<u32>* find_cell(uptr address) const {
    const Leaf leaf = has_cell(address) ? leaves_[address >> kLeafShift].load(std::memory_order_acquire) : nullptr;
    return leaf != nullptr ? leaf + (address >> kCellShift) % kCellsPerLeaf : nullptr;
  }

  void add_leaf(uptr address);

  RegionTable& regions_;
  std::atomic<Leaf>* leaves_ = nullptr;
  bool blocks_are_apart_ = false;
  BlockHash others_;
};

}  // namespace omnisan::track
