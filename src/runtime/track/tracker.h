// Counts a process's memory in its tracker file. The preload and the sanitizer's runtime each tell it what happens.
//
// Thread-safe. Before `start` succeeds, and when it is entered again on the same thread, every call does nothing.
//
// A `Stack` is the calls that led to an event, innermost first: `uptr pc()` is the current return address, and
// `bool step(Code&)` moves to its caller.
#pragma once

#include <sys/single_threaded.h>

#include "track/block_table.h"
#include "track/code_map.h"
#include "track/timeline.h"

namespace omnisan::track {

// A Stack of return addresses that are known already. There is at least one.
class KnownStack {
 public:
  explicit KnownStack(std::span<const uptr> pcs) : pcs_(pcs) {}
  uptr pc() const { return pcs_.front(); }
  bool step(Code& /*code*/) { return !(pcs_ = pcs_.subspan(1)).empty(); }

 private:
  std::span<const uptr> pcs_;
};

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

  template <typename Stack>
  OMNISAN_INLINE void allocated(uptr address, usize size, Stack&& stack) {
    const Turn turn(*this);
    if (!turn) return;
    const Block block = Block::of(size, owner_of(*turn, stack, thread_.tag));
    thread_.last_block = address;
    if (keep(*turn, address, block)) count_in(*turn, block, true);
  }

  // Called before the allocator can hand the address out again. An unknown address is ignored.
  OMNISAN_INLINE void freed(uptr address) {
    const Turn turn(*this);
    if (!turn) return;
    if (const Block block = blocks_.take(address)) count_out(*turn, block, true, thread_.last_block == address);
  }

  // realloc may fail, so its old block is set aside, and afterwards either put back or counted as freed.
  Block set_aside(uptr address);
  void put_back(uptr address, Block block);
  void freed_aside(uptr address, Block block);

  template <typename Stack>
  void mapped(Range range, Stack&& stack) {
    if (const Turn turn(*this); turn) add_region({range, owner_of(*turn, stack, thread_.tag), RegionKind::kMapping});
  }
  void mapped(Region region);
  // Called before the kernel can hand the range out again.
  void unmapped(Range range);
  std::optional<Region> region_at(uptr address);

  // Counts this thread's memory under a name until `leave_tag` is given the result.
  u32 enter_tag(std::string_view name);
  void leave_tag(u32 outer);

  // A pool's blocks lie inside memory that is counted already, so they stay out of the heap's totals.
  template <typename Stack>
  void pool_allocated(std::string_view pool, uptr address, usize size, Stack&& stack) {
    const Turn turn(*this);
    const u32 category = turn ? catalog_.category(CategoryKind::kPool, pool) : 0;
    if (category != 0) add_pool_block(*turn, category, address, Block::of(size, owner_of(*turn, stack, category)));
  }
  void pool_freed(std::string_view pool, uptr address);
  void pool_cleared(std::string_view pool, Range range);

  // See CodeMap::forget_module.
  void loader_freed(const void* block);
  void exiting();

  // No call is under way between the first of these and one of the others.
  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

 private:
  struct LaneState;

  struct ThreadState {
    LaneState* lane;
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

  // What goes with one Lane of the file. A thread keeps to a lane until it meets another thread there, so threads
  // that run at the same time share no cache lines, and one that ends leaves nothing to clean up.
  struct alignas(64) LaneState {
    SpinLock lock;
    Lane* lane = nullptr;
    KnownSite* known_sites = nullptr;
    i64 unpublished_heap = 0;
    i32 unpublished[kMaxCategories] = {};
  };

  // Holds a lane for the length of one call. All other locks are taken within a turn, so whoever holds every lane
  // knows them to be free.
  class Turn {
   public:
    OMNISAN_INLINE explicit Turn(Tracker& tracker) {
      if (!tracker.active() || thread_.inside) return;
      thread_.inside = true;
      compiler_barrier();
      state_ = thread_.lane;
      if (state_ == nullptr || (__libc_single_threaded == 0 && !state_->lock.try_lock())) [[unlikely]]
        state_ = thread_.lane = &tracker.find_lane();
    }
    OMNISAN_INLINE ~Turn() {
      if (state_ == nullptr) return;
      state_->lock.unlock();
      compiler_barrier();
      thread_.inside = false;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    explicit operator bool() const { return state_ != nullptr; }
    LaneState& operator*() const { return *state_; }

   private:
    LaneState* state_ = nullptr;
  };

  // The category is the chosen one, or else the module of the first caller that allocates for itself.
  template <typename Stack>
  OMNISAN_INLINE Owner owner_of(LaneState& state, Stack& stack, u32 chosen) {
    if (detail_) return site_of_stack(state, stack, chosen);
    if (chosen != 0) return chosen;
    u32 delegate = 0;
    for (u32 depth = 0; depth < kMaxFrames; ++depth) {
      Code& code = code_.at(stack.pc());
      if (code.role.load(std::memory_order_relaxed) == Role::kOwner) return code.category;
      if (delegate == 0) delegate = code.category;
      if (!stack.step(code)) break;
    }
    return delegate;
  }

  template <typename Stack>
  OMNISAN_NOINLINE Owner site_of_stack(LaneState& state, Stack& stack, u32 chosen) {
    u64 frames[kMaxFrames];
    u32 count = 0;
    u64 hash = chosen + 1;
    const Code* owning = nullptr;
    u32 delegate = 0;
    Code* code = &code_.at(stack.pc());
    for (u32 depth = 1;; ++depth) {
      const Role role = code->role.load(std::memory_order_relaxed);
      if (role != Role::kHidden) hash = hash_mix(frames[count++] = code->frame, hash);
      if (role == Role::kOwner && owning == nullptr) owning = code;
      if (delegate == 0) delegate = code->category;
      if (depth == kMaxFrames || !stack.step(*code)) break;
      code = &code_.at_caller_of(*code, stack.pc());
    }
    KnownSite& known = state.known_sites[hash >> (64 - kKnownSiteBits)];
    if (known.hash != hash) [[unlikely]] {
      const u32 module = owning != nullptr ? owning->category : delegate;
      known = {hash, catalog_.site({frames, count}, chosen != 0 ? chosen : module)};
    }
    return known.owner;
  }

  // False if there is no room. A block that still has the address was freed where the tracker could not see it.
  OMNISAN_INLINE bool keep(LaneState& state, uptr address, Block block) {
    if (blocks_.put_small(address, block)) [[likely]]
      return true;
    if (const Block stale = blocks_.take(address)) count_out(state, stale, true, false);
    if (blocks_.put(address, block)) return true;
    file_.note(kRecordsLost);
    return false;
  }

  void count_in(LaneState& state, Block block, bool on_heap);
  void count_out(LaneState& state, Block block, bool on_heap, bool short_lived);
  void add_pool_block(LaneState& state, u32 pool, uptr address, Block block);
  void add_region(Region region);
  u64 published_heap() const;

  LaneState& find_lane();
  bool open_lanes(u32 count);
  void release_lanes();

  static inline constinit thread_local ThreadState thread_{};

  bool* active_ = nullptr;  // in a page that a child of fork receives zeroed
  bool detail_ = false;
  SharedFile file_;
  CodeMap code_{file_, catalog_};
  BlockTable blocks_{regions_};
  BlockHash pool_blocks_{regions_};
  Catalog catalog_{file_};
  RegionTable regions_{file_};
  Timeline timeline_{file_};
  SpinLock opening_lock_;  // for new lanes, and held across fork
  std::atomic<u32> lanes_held_for_fork_{0};
  LaneState lanes_[kMaxLanes];
};

}  // namespace omnisan::track
