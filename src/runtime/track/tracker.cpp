#include "track/tracker.h"

#include <sys/mman.h>
#include <sys/single_threaded.h>

#include <algorithm>
#include <utility>

#include "track/unwinder.h"

// A function that only the loader has.
extern "C" void _dl_mcount();

namespace omnisan::track {
namespace {

// Returns true at a new peak.
OMNISAN_INLINE bool raise_peak(Level& level, i64 unpublished) {
  const i64 bytes = std::atomic_ref(level.published).load(std::memory_order_relaxed) + unpublished;
  const std::atomic_ref peak(level.peak);
  for (i64 known = peak.load(std::memory_order_relaxed); bytes > known;) {
    if (peak.compare_exchange_weak(known, bytes, std::memory_order_relaxed)) return true;
  }
  return false;
}

constexpr bool fills_batch(i64 bytes) { return bytes <= -kBatchBytes || bytes >= kBatchBytes; }

// Returns what remains unpublished.
OMNISAN_INLINE i64 publish_batch(Level& level, i64 unpublished) {
  if (!fills_batch(unpublished)) [[likely]]
    return unpublished;
  std::atomic_ref(level.published).fetch_add(unpublished, std::memory_order_relaxed);
  return 0;
}

OMNISAN_INLINE void add(Counters& counters, i64 bytes, i64 count) {
  counters.live_bytes += bytes;
  counters.live_count += count;
  if (count < 0) return;
  counters.total_bytes += bytes;
  counters.total_count += count;
}

// A new peak only raises the header's number. Each site saves its share of that peak before its own next change.
OMNISAN_INLINE u32 add_to_site(Header& header, Site& site, i64 bytes, i64 count, bool short_lived) {
  const std::atomic_ref locked(site.locked);
  for (Backoff backoff; locked.exchange(1, std::memory_order_acquire) != 0;) backoff.wait();
  const u64 peak_number = std::atomic_ref(header.peak_number).load(std::memory_order_relaxed);
  if (std::exchange(site.peak_number, peak_number) != peak_number) site.bytes_at_peak = site.counters.live_bytes;
  add(site.counters, bytes, count);
  site.short_lived_count += short_lived ? 1 : 0;
  const u32 category = site.category;
  locked.store(0, std::memory_order_release);
  return category;
}

// Pools may nest, so two of them may have a block at one address.
constexpr u64 pool_key(u32 category, uptr address) { return make_frame(category, address); }

}  // namespace

constinit thread_local Tracker::ThreadState Tracker::thread_{};

// Holds a tally for the length of one call. All other locks are taken within a turn, so whoever holds every tally
// knows them to be free.
class Tracker::Turn {
 public:
  OMNISAN_INLINE explicit Turn(Tracker& tracker) OMNISAN_LOCKS_UNANALYZED {
    if (!tracker.active() || thread_.inside) return;
    thread_.inside = true;
    compiler_barrier();
    state_ = thread_.tally;
    if (state_ == nullptr || (__libc_single_threaded == 0 && !state_->lock.try_lock())) [[unlikely]]
      state_ = thread_.tally = &tracker.find_tally();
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
  TallyState& operator*() const { return *state_; }

 private:
  TallyState* state_ = nullptr;
};

// The category is the chosen one, or else the module of the first caller that allocates for itself.
OMNISAN_INLINE Owner Tracker::owner_of(TallyState& state, const void* frame, u32 chosen) {
  if (detail_) return site_of_stack(state, frame, chosen);
  if (chosen != 0) return chosen;
  Unwinder stack(frame);
  u32 delegate = 0;
  for (u32 depth = 0; depth < kMaxFrames; ++depth) {
    Code& code = code_.at(stack.pc());
    if (code.role.load(std::memory_order_relaxed) == Role::kOwner) return code.category;
    if (delegate == 0) delegate = code.category;
    if (!stack.step(code)) break;
  }
  return delegate;
}

OMNISAN_NOINLINE Owner Tracker::site_of_stack(TallyState& state, const void* frame, u32 chosen) {
  Unwinder stack(frame);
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
OMNISAN_INLINE bool Tracker::keep(TallyState& state, uptr address, Block block) {
  if (blocks_.put_small(address, block)) [[likely]]
    return true;
  if (const Block stale = blocks_.take(address)) count_out(state, stale, true, false);
  if (blocks_.put(address, block)) return true;
  file_.note(kRecordsLost);
  return false;
}

bool Tracker::start(Mode mode, Allocator allocator) {
  if (!file_.create(mode)) return false;
  detail_ = mode == Mode::kDetail;
  loader_ = LoadedModule::at(address_of(&_dl_mcount))->range();
  set_text(file_->header.allocator, allocator.name);
  regions_.add({file_.range(), 0, RegionKind::kTracker});
  auto* active = static_cast<bool*>(regions_.map_own(kPageSize));
  if (active == nullptr || !catalog_.start(regions_) || !code_.start(regions_) ||
      !blocks_.start(allocator.keeps_blocks_apart) || !open_tallies(1)) {
    file_.note(kRecordsLost);
    return SharedFile::give_up("the tracker", "has run out of memory");
  }
  advise({address_of(active), address_of(active) + kPageSize}, MADV_WIPEONFORK);
  timeline_.open_window_now();
  *active = true;
  active_ = active;
  return true;
}

OMNISAN_NOINLINE void Tracker::publish_heap(i64 bytes) {
  timeline_.follow([&] { publish_batch(file_->header.heap, bytes); });
}

OMNISAN_INLINE void Tracker::set_unpublished_heap(TallyState& state, i64 bytes) {
  if (fills_batch(bytes)) [[unlikely]]
    publish_heap(std::exchange(bytes, 0));
  state.unpublished_heap = bytes;
}

OMNISAN_INLINE void Tracker::count_in(TallyState& state, Block block, bool on_heap) {
  const i64 size = block.size;
  Header& header = file_->header;
  u32 category = block.owner;
  if (is_site(block.owner)) category = add_to_site(header, file_->sites.items[site_of(block.owner)], size, 1, false);
  add(state.tally->categories[category], size, 1);
  Level& level = file_->categories.items[category].level;
  raise_peak(level, state.unpublished[category] + size);
  state.unpublished[category] = publish_batch(level, state.unpublished[category] + size);
  if (!on_heap) return;

  const i64 unpublished = state.unpublished_heap + size;
  if (raise_peak(header.heap, unpublished) && detail_) ++std::atomic_ref(header.peak_number);
  set_unpublished_heap(state, unpublished);
}

OMNISAN_INLINE void Tracker::count_out(TallyState& state, Block block, bool on_heap, bool short_lived) {
  const i64 size = block.size;
  Header& header = file_->header;
  u32 category = block.owner;
  if (is_site(block.owner)) {
    category = add_to_site(header, file_->sites.items[site_of(block.owner)], -size, -1, short_lived);
  }
  add(state.tally->categories[category], -size, -1);
  state.unpublished[category] =
      publish_batch(file_->categories.items[category].level, state.unpublished[category] - size);
  if (on_heap) set_unpublished_heap(state, state.unpublished_heap - size);
}

void Tracker::allocated(uptr address, usize size, const void* frame) {
  const Turn turn(*this);
  if (!turn) return;
  const Block block = Block::of(size, owner_of(*turn, frame, thread_.tag));
  thread_.last_block = address;
  if (keep(*turn, address, block)) count_in(*turn, block, true);
}

void Tracker::freed(uptr address) {
  const Turn turn(*this);
  if (!turn) return;
  if (const Block block = blocks_.take(address)) count_out(*turn, block, true, thread_.last_block == address);
}

void Tracker::set_quarantine(usize bytes) {
  if (!active()) return;
  const std::atomic_ref stored(file_->header.quarantine_bytes);
  if (stored.load(std::memory_order_relaxed) != bytes) stored.store(bytes, std::memory_order_relaxed);
}

Block Tracker::set_aside(uptr address) {
  const Turn turn(*this);
  return turn ? blocks_.take(address) : Block{};
}

void Tracker::put_back(uptr address, Block block) {
  const Turn turn(*this);
  if (!turn || !block) return;
  if (!keep(*turn, address, block)) count_out(*turn, block, true, false);
}

void Tracker::freed_aside(uptr address, Block block) {
  const Turn turn(*this);
  if (turn && block) count_out(*turn, block, true, thread_.last_block == address);
}

void Tracker::add_region(Region region) {
  timeline_.follow([&] { regions_.add(region); });
}

void Tracker::mapped(Range range, int protection, const void* frame) {
  const RegionKind kind = protection == PROT_NONE ? RegionKind::kInaccessible : RegionKind::kMapping;
  if (const Turn turn(*this); turn) add_region({range, owner_of(*turn, frame, thread_.tag), kind});
}

void Tracker::mapped(Region region) {
  if (const Turn turn(*this); turn) add_region(region);
}

// Pages that are closed again keep their contents, so that changes nothing.
void Tracker::protected_as(Range range, int protection) {
  if (protection == PROT_NONE) return;
  if (const Turn turn(*this); turn) timeline_.follow([&] { regions_.open(range); });
}

void Tracker::unmapped(Range range) {
  if (const Turn turn(*this); turn) timeline_.follow([&] { regions_.remove(range); });
}

std::optional<Region> Tracker::region_at(uptr address) {
  const Turn turn(*this);
  return turn ? regions_.find(address) : std::nullopt;
}

void* Tracker::remap(Range old, usize size, int flags, const void* frame, FunctionRef<void*()> mremap) {
  const std::optional<Region> known = region_at(old.begin);
  const Range leaving = (flags & MREMAP_DONTUNMAP) == 0 ? old : Range{};
  unmapped(leaving);
  void* result = mremap();
  if (known) {
    mapped({result != MAP_FAILED ? pages_of(result, size) : leaving, known->owner, known->kind});
  } else if (result != MAP_FAILED) {
    mapped(pages_of(result, size), PROT_READ, frame);
  }
  return result;
}

void Tracker::stack_ended(uptr address) {
  const std::optional<Region> stack = region_at(address);
  if (stack && stack->kind == RegionKind::kStack) mapped({stack->range, 0, RegionKind::kIdleStack});
}

u32 Tracker::enter_tag(std::string_view name) {
  const Turn turn(*this);
  return turn ? std::exchange(thread_.tag, catalog_.category(CategoryKind::kTag, name)) : thread_.tag;
}

void Tracker::leave_tag(u32 outer) {
  if (!active()) return;
  const bool is_tag = outer < file_->categories.size && file_->categories.items[outer].kind == CategoryKind::kTag;
  thread_.tag = is_tag ? outer : 0;
}

void Tracker::pool_allocated(std::string_view pool, uptr address, usize size, const void* frame) {
  const Turn turn(*this);
  const u32 category = turn ? catalog_.category(CategoryKind::kPool, pool) : 0;
  if (category == 0) return;
  if (const Block stale = pool_blocks_.take(pool_key(category, address))) count_out(*turn, stale, false, false);
  const Block block = Block::of(size, owner_of(*turn, frame, category));
  if (!pool_blocks_.put(pool_key(category, address), block)) return file_.note(kRecordsLost);
  count_in(*turn, block, false);
}

void Tracker::pool_freed(std::string_view pool, uptr address) {
  const Turn turn(*this);
  const u32 category = turn ? catalog_.category(CategoryKind::kPool, pool) : 0;
  if (category == 0) return;
  if (const Block block = pool_blocks_.take(pool_key(category, address))) count_out(*turn, block, false, false);
}

void Tracker::pool_cleared(std::string_view pool, Range range) {
  const Turn turn(*this);
  const u32 category = turn ? catalog_.category(CategoryKind::kPool, pool) : 0;
  if (category == 0) return;
  pool_blocks_.take_each([&](u64 key, Block block) {
    const bool cleared = module_of(key) == category && range.contains(offset_of(key));
    if (cleared) count_out(*turn, block, false, false);
    return cleared;
  });
}

void Tracker::forget_module(const void* block) {
  if (const Turn turn(*this); turn) code_.forget_module(block);
}

void Tracker::exiting() {
  // A child of vfork shares this memory with a parent that goes on.
  if (!active() || static_cast<int>(file_->header.pid) != process_id()) return;
  file_->header.exited = 1;
  if (const Turn turn(*this); turn) timeline_.open_window_now();
}

Tracker::TallyState& Tracker::find_tally() {
  u32 index = thread_.tally != nullptr ? thread_.tally - tallies_ : 0;
  for (Backoff backoff; !tallies_[index].lock.try_lock();) {
    // During a fork every tally is taken, which is no reason to open more.
    if (tallies_held_for_fork_.load(std::memory_order_relaxed) != 0) {
      backoff.wait();
    } else if (index + 1 < kMaxTallies && open_tallies(index + 2)) {
      ++index;
    } else {
      index = 0;
      backoff.wait();
    }
  }
  return tallies_[index];
}

bool Tracker::open_tallies(u32 count) {
  if (count <= std::atomic_ref(file_->tallies.size).load(std::memory_order_acquire)) return true;
  const Locked locked(opening_lock_);
  while (file_->tallies.size < count) {
    TallyState& state = tallies_[file_->tallies.size];
    if (detail_ && state.known_sites == nullptr) {
      state.known_sites = static_cast<KnownSite*>(regions_.map_own(sizeof(KnownSite) << kKnownSiteBits));
      if (state.known_sites == nullptr) return false;
    }
    if (!SharedFile::append(file_->tallies, [&](Tally& tally) { state.tally = &tally; })) return false;
  }
  return true;
}

void Tracker::before_fork() {
  if (!active() || thread_.inside) return;
  thread_.inside = thread_.forking = true;
  opening_lock_.lock();
  tallies_held_for_fork_ = file_->tallies.size;
  for (TallyState& state : std::span(tallies_, file_->tallies.size)) state.lock.lock();
  file_.copy_before_fork();
}

void Tracker::release_tallies() {
  for (TallyState& state : std::span(tallies_, tallies_held_for_fork_.exchange(0))) state.lock.unlock();
  opening_lock_.unlock();
  thread_.inside = thread_.forking = false;
}

void Tracker::after_fork_in_parent() {
  if (!thread_.forking) return;
  file_.drop_copy();
  release_tallies();
}

void Tracker::after_fork_in_child() {
  if (!thread_.forking) return;
  *active_ = file_.adopt_copy();
  if (*active_) regions_.retire_stacks_except(address_of(__builtin_frame_address(0)));
  release_tallies();
}

}  // namespace omnisan::track
