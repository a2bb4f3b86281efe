#include "track/region_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace omnisan::track {
namespace {

// The regions that overlap `range`, or the empty place where such a one would stand.
std::span<Region> overlapping(std::span<Region> regions, Range range) {
  const auto first =
      std::ranges::partition_point(regions, [range](const Region& region) { return region.range.begin >= range.end; });
  return {first, std::find_if(first, regions.end(),
                              [range](const Region& region) { return region.range.end <= range.begin; })};
}

usize mapped_bytes_of(std::span<const Region> regions) {
  usize bytes = 0;
  for (const Region& region : regions) bytes += is_programs_mapping(region.kind) ? region.range.size() : 0;
  return bytes;
}

}  // namespace

std::optional<Region> RegionTable::find(uptr address) {
  const Locked locked(lock_);
  const std::span<Region> found = overlapping(file_->regions.used(), {address, address + 1});
  return found.empty() ? std::nullopt : std::optional(found.front());
}

void RegionTable::add(Region region) {
  const Locked locked(lock_);
  replace(region.range, &region);
}

void RegionTable::remove(Range range) {
  const Locked locked(lock_);
  replace(range, nullptr);
}

void RegionTable::open(Range range) {
  const Locked locked(lock_);
  while (!range.empty()) {
    const std::span<Region> regions = overlapping(file_->regions.used(), range);
    const auto closed = std::ranges::find(regions, RegionKind::kInaccessible, &Region::kind);
    if (closed == regions.end()) return;
    Region opened{{std::max(closed->range.begin, range.begin), std::min(closed->range.end, range.end)},
                  closed->owner,
                  RegionKind::kMapping};
    range.end = opened.range.begin;
    // An arena that opens page by page stays one region.
    for (const Region& next : overlapping(file_->regions.used(), {opened.range.begin - 1, opened.range.end + 1})) {
      if (next.kind != opened.kind || next.owner != opened.owner) continue;
      opened.range = {std::min(opened.range.begin, next.range.begin), std::max(opened.range.end, next.range.end)};
    }
    replace(opened.range, &opened);
  }
}

void RegionTable::replace(Range range, const Region* replacement) {
  if (range.empty()) return;
  auto& table = file_->regions;
  const std::span<Region> old = overlapping(table.used(), range);

  Region fresh[3];
  usize count = 0;
  if (!old.empty() && old.front().range.end > range.end) (fresh[count++] = old.front()).range.begin = range.end;
  if (replacement != nullptr) fresh[count++] = *replacement;
  if (!old.empty() && old.back().range.begin < range.begin) (fresh[count++] = old.back()).range.end = range.begin;
  if (count > old.size() && !SharedFile::make_room(table, count - old.size())) {
    file_.note(kRecordsLost);
    count = old.size();
  }
  mapped_bytes_ += mapped_bytes_of({fresh, count}) - mapped_bytes_of(old);

  const std::atomic_ref version(file_->header.region_version);
  ++version;
  const Region* lower = old.data() + old.size();
  std::memmove(old.data() + count, lower, (table.items + table.size - lower) * sizeof(Region));
  std::copy_n(fresh, count, old.data());
  table.size += count - old.size();
  ++version;
}

void RegionTable::retire_stacks_except(uptr survivor) {
  const Locked locked(lock_);
  for (Region& region : file_->regions.used()) {
    if (region.kind == RegionKind::kStack && !region.range.contains(survivor)) region.kind = RegionKind::kIdleStack;
  }
}

void* RegionTable::map_own(usize size) {
  void* pages = try_map_pages(size);
  if (pages == nullptr) return nullptr;
  const Range range{address_of(pages), address_of(pages) + round_up(size, kPageSize)};
  advise(range, MADV_NOHUGEPAGE);  // most of these tables are sparse
  add({range, 0, RegionKind::kTracker});
  return pages;
}

void RegionTable::unmap_own(void* pages, usize size) {
  remove({address_of(pages), address_of(pages) + round_up(size, kPageSize)});
  unmap_pages(pages, size);
}

}  // namespace omnisan::track
