// Reference counts in a block that no other thread can have heard of.
//
// A release starts a new epoch, in which all that the thread reads must be recorded again. But another thread learns
// of a new block only through a later release, which covers this one. So updating a count in such a block, as a local
// shared_ptr does, needs no new epoch.
#pragma once

#include "heap/heap.h"

namespace omnisan {

class PrivateBlocks {
 public:
  OMNISAN_INLINE void add(const Thread& thread, uptr begin) { entry_for(begin) = {begin, thread.publications}; }

  // Whether `address` lies in one of the latest blocks that the thread has allocated since it last published anything.
  bool contains(const Thread& thread, uptr address) {
    if (!kSmallBlocks.contains(address)) return false;
    const std::optional<Block> block = block_at(address);
    if (!block || block->header->allocated_by != thread.id) return false;
    const Entry& entry = entry_for(block->begin);
    return entry.begin == block->begin && entry.publications == thread.publications;
  }

 private:
  struct Entry {
    uptr begin;
    u64 publications;
  };

  Entry& entry_for(uptr begin) { return entries_[hash_mix(begin) % std::size(entries_)]; }

  Entry entries_[64] = {};
};

inline constinit PerThread<PrivateBlocks> private_blocks;

}  // namespace omnisan
