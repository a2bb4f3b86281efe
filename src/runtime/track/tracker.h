// Counts a process's memory in its tracker file. The preload and the sanitizer's runtime each tell it what happens.
//
// Thread-safe. Before `start` succeeds, and when it is entered again on the same thread, every call does nothing.
//
// A `frame` is the frame address of an entry point that has not returned. The stack starts at its caller.
#pragma once

#include "track/block_table.h"
#include "track/code_map.h"
#include "track/timeline.h"

namespace omnisan::track {

// The pages that a call of the mmap family names. Empty where the kernel would refuse the arguments.
inline Range pages_of(const void* address, usize size) {
  const Range range{address_of(address), address_of(address) + round_up(size, kPageSize)};
  return range.begin % kPageSize == 0 && range.end <= uptr{1} << 56 ? range : Range{};
}

struct Allocator {
  std::string_view name;    // of the module that supplies malloc
  bool keeps_blocks_apart;  // by 32 bytes or more, from start to start
};

class Tracker {
 public:
  // Prints the reason and returns false if it cannot track.
  bool start(Mode mode, Allocator allocator);
  // False in a child that was forked without the handlers below, which must leave its parent's file alone.
  bool active() const { return active_ != nullptr && *active_; }
  void note(Condition condition) const { file_.note(condition); }

  [[clang::not_tail_called]] void allocated(uptr address, usize size, const void* frame);
  // Called before the allocator can hand the address out again. An unknown address is ignored.
  void freed(uptr address);
  // Called besides for each `free`, which is how the tracker learns that a module has been unloaded.
  OMNISAN_INLINE void freed_by(uptr caller, const void* block) {
    if (loader_.contains(caller) && block != nullptr) [[unlikely]]
      forget_module(block);
  }
  // See CodeMap::forget_module.
  void forget_module(const void* block);
  void set_quarantine(usize bytes);

  // realloc may fail, so its old block is set aside, and afterwards either put back or counted as freed.
  Block set_aside(uptr address);
  void put_back(uptr address, Block block);
  void freed_aside(uptr address, Block block);

  [[clang::not_tail_called]] void mapped(Range range, int protection, const void* frame);
  void mapped(Region region);
  // After a call of mprotect that succeeded.
  void protected_as(Range range, int protection);
  // Called before the kernel can hand the range out again.
  void unmapped(Range range);
  // Makes the call `mremap`, whose result keeps the owner of the old range.
  [[clang::not_tail_called]] void* remap(Range old, usize size, int flags, const void* frame,
                                         FunctionRef<void*()> mremap);
  // The stack that holds `address` has lost its thread.
  void stack_ended(uptr address);

  // Counts this thread's memory under a name until `leave_tag` is given the result.
  u32 enter_tag(std::string_view name);
  void leave_tag(u32 outer);

  // A pool's blocks lie inside memory that is counted already, so they stay out of the heap's totals.
  [[clang::not_tail_called]] void pool_allocated(std::string_view pool, uptr address, usize size, const void* frame);
  void pool_freed(std::string_view pool, uptr address);
  void pool_cleared(std::string_view pool, Range range);

  void exiting();

  // No call is under way between the first of these and one of the others.
  void before_fork() OMNISAN_LOCKS_UNANALYZED;
  void after_fork_in_parent();
  void after_fork_in_child();

 private:
  struct TallyState;

  struct ThreadState {
    TallyState* tally;
    uptr last_block;  // a block that is freed before its thread allocates another is short-lived
    u32 tag;
    bool inside;
    bool forking;
  };

  struct KnownSite {
    u64 hash;
    Owner owner;
  };
  static constexpr unsigned kKnownSiteBits = 12;

  // What goes with one Tally of the file. A thread keeps to a tally until it meets another thread there, so threads
  // that run at the same time share no cache lines, and one that ends leaves nothing to clean up.
  struct alignas(64) TallyState {
    SpinLock<LockRank::kTally> lock;
    Tally* tally = nullptr;
    KnownSite* known_sites = nullptr;
    i64 unpublished_heap = 0;
    i32 unpublished[kMaxCategories] = {};
  };

  class Turn;

  Owner owner_of(TallyState& state, const void* frame, u32 chosen);
  Owner site_of_stack(TallyState& state, const void* frame, u32 chosen);
  bool keep(TallyState& state, uptr address, Block block);
  void count_in(TallyState& state, Block block, bool on_heap);
  void count_out(TallyState& state, Block block, bool on_heap, bool short_lived);
  std::optional<Region> region_at(uptr address);
  void add_region(Region region);
  void set_unpublished_heap(TallyState& state, i64 bytes);
  void publish_heap(i64 bytes);

  TallyState& find_tally() OMNISAN_LOCKS_UNANALYZED;
  bool open_tallies(u32 count);
  void release_tallies() OMNISAN_LOCKS_UNANALYZED;

  static constinit thread_local ThreadState thread_;

  bool* active_ = nullptr;  // in a page that a child of fork receives zeroed
  bool detail_ = false;
  Range loader_;
  SharedFile file_;
  CodeMap code_{file_, catalog_};
  BlockTable blocks_{regions_};
  BlockHash pool_blocks_{regions_};
  Catalog catalog_{file_};
  RegionTable regions_{file_};
  Timeline timeline_{file_, regions_};
  SpinLock<LockRank::kTrackerOpening> opening_lock_;  // for new tallies, and held across fork
  std::atomic<u32> tallies_held_for_fork_{0};
  TallyState tallies_[kMaxTallies];
};

}  // namespace omnisan::track
