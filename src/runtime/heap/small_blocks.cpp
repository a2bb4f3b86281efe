#include "heap/small_blocks.h"

#include <sys/mman.h>

#include "base/mapping.h"
#include "base/spin_lock.h"

namespace omnisan {
namespace {

// A region that has grown to this size is likely to go on, and gets huge pages.
constexpr usize kDenseFrom = 2 * kMiB;

struct alignas(64) Region {
  SpinLock lock;
  Vector<uptr> free_slots;
  usize carved = 0;  // slots
};

OMNISAN_GLOBAL Region regions[SizeClass::kCount];

void prefer_huge_pages_for(u32 class_index) {
  const uptr base = SizeClass::region_of(class_index);
  prefer_huge_pages({base + kDenseFrom, base + SizeClass::kRegionSize});
  if (kSizeClasses[class_index].size > 256) return;
  const uptr headers = address_of(small_block_at(base, class_index).header);
  advise({headers + kDenseFrom, headers + SizeClass::kRegionSize}, MADV_HUGEPAGE);
}

// Adds a batch of new slots to the region's list.
void carve(u32 class_index) {
  Region& region = regions[class_index];
  const SizeClass& size_class = kSizeClasses[class_index];
  const uptr base = SizeClass::region_of(class_index);
  const usize first = std::max<usize>(region.carved, 1);
  const usize end = first + size_class.batch;
  if (end * size_class.size > SizeClass::kRegionSize - kPageSize) return;
  if (first * size_class.size <= kDenseFrom && end * size_class.size > kDenseFrom) prefer_huge_pages_for(class_index);

  const uptr begin = base + first * size_class.size;
  const usize gap_before = region.carved == 0 ? std::min<usize>(size_class.size, kPageSize) : 0;
  make_unaddressable(begin - gap_before, gap_before + size_class.batch * size_class.size);
  if (region.carved == 0) *pointer_to<u64>(begin - 8) = fill_pattern;
  for (usize number = end; number-- > first;) {
    const uptr slot = region.free_slots.push_back(base + number * size_class.size);
    *pointer_to<u64>(slot + size_class.size - 8) = fill_pattern;
  }
  region.carved = end;
}

}  // namespace

bool SlotCache::refill(u32 class_index) {
  Region& region = regions[class_index];
  List& list = lists_[class_index];
  const Locked locked(region.lock);
  if (region.free_slots.empty()) carve(class_index);
  list.count = std::min<usize>(kSizeClasses[class_index].batch, region.free_slots.size());
  std::copy_n(region.free_slots.end() - list.count, list.count, list.slots);
  region.free_slots.truncate(region.free_slots.size() - list.count);
  return list.count != 0;
}

void SlotCache::drain(u32 class_index) {
  Region& region = regions[class_index];
  List& list = lists_[class_index];
  const usize batch = kSizeClasses[class_index].batch;
  list.count -= batch;
  const Locked locked(region.lock);
  region.free_slots.append({list.slots + list.count, batch});
}

void for_each_small_block(FunctionRef<void(const Block&)> visit) {
  for (u32 class_index = 0; class_index < SizeClass::kCount; ++class_index) {
    Block block = small_block_at(SizeClass::region_of(class_index), class_index);
    for (usize number = 0; number < regions[class_index].carved; ++number) {
      if (block.is_live() || block.is_freed()) visit(block);
      ++block.header;
      block.begin += block.capacity;
    }
  }
}

}  // namespace omnisan
