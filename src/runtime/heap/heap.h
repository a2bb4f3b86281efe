// Places for the program's blocks. It knows nothing of checks. Thread-safe.
#pragma once

#include "base/containers/ring_buffer.h"
#include "heap/large_blocks.h"
#include "heap/small_blocks.h"
#include "thread/thread.h"

namespace omnisan {

// So only large blocks can be over max_allocation_size_mb.
inline constexpr usize kLargestSmallBlock = kMiB;

// A freed block whose header has been given to another.
struct PastBlock {
  Range range;
  StackId allocated_at;
  StackId freed_at;
  ThreadId allocated_by;
  ThreadId freed_by;
};

// Freed blocks wait in a queue of these before their places are given out again.
struct QuarantineBatch {
  // With the three fields before them, they fill one 2 KiB block of the runtime's allocator.
  static constexpr usize kCapacity = 2 * kKiB / sizeof(uptr) - 3;

  QuarantineBatch* newer = nullptr;
  usize bytes = 0;
  usize count = 0;
  uptr blocks[kCapacity];
};

// One thread's door to the heap.
class ThreadHeap {
 public:
  // The place may still have the header of a freed block. A small one is unaddressable.
  OMNISAN_INLINE std::optional<Block> take(usize size, usize alignment, LastLook last_look) {
    if (size > kLargestSmallBlock) [[unlikely]]
      return map_large_block(size, alignment);
    usize needed = size + gap_after_block(size) + (size == 0 ? 1 : 0);
    // Chunks whose size is a power of two are aligned to it.
    if (alignment > 16) [[unlikely]]
      needed = std::max(std::bit_ceil(needed), alignment);
    if (needed > SizeClass::kLargest) [[unlikely]]
      return map_large_block(size, alignment);
    const u32 class_index = SizeClass::fitting(needed);
    const uptr chunk = chunks_.take(class_index, last_look);
    if (chunk == 0) [[unlikely]]
      return map_large_block(size, alignment);
    return small_block_at(chunk, class_index);
  }

  // True if that has filled a batch, so that older blocks may have left the quarantine.
  OMNISAN_INLINE bool quarantine(const Block& block) {
    batch_->blocks[batch_->count++] = block.begin;
    batch_->bytes += bytes_held_by(block);
    if (batch_->count < QuarantineBatch::kCapacity && batch_->bytes < batch_limit_) [[likely]]
      return false;
    hand_in_batch();
    return true;
  }

  static OMNISAN_INLINE usize bytes_held_by(const Block& block) {
    return kSmallBlocks.contains(block.begin) ? block.capacity : block.header->size;
  }

  RingBuffer<PastBlock> past_blocks{options.heap_history_size};

 private:
  void hand_in_batch();

  QuarantineBatch* batch_ = create<QuarantineBatch>();
  usize batch_limit_ = std::min(256 * kKiB, options.quarantine_size_mb* kMiB);
  ChunkCache chunks_;
};

inline constinit PerThread<ThreadHeap> thread_heaps;

// The block whose place, gap included, holds `address`. Its header may be unused.
OMNISAN_INLINE std::optional<Block> block_at(uptr address) {
  if (Range{kSmallBlocks.begin, kSmallBlocks.end - SizeClass::kLongSpan}.contains(address)) [[likely]] {
    return small_block_at(address, class_at(address));
  }
  return kLargeBlocks.contains(address) ? large_block_at(address) : std::nullopt;
}

// Visits the live blocks and the freed ones that still have their header. Other threads should be paused.
inline void for_each_block(FunctionRef<void(const Block&)> visit) {
  for_each_small_block(visit);
  for_each_large_block(visit);
}

// The bytes that wait in the shared queue.
usize quarantined_bytes();

}  // namespace omnisan
