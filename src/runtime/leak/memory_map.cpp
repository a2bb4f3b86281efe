#include "leak/memory_map.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/process_maps.h"
#include "base/system_call.h"
#include "heap/heap.h"

namespace omnisan {
namespace {

constexpr u64 kPresentPage = u64{1} << 63;
constexpr u64 kSwappedPage = u64{1} << 62;

// The page map shows a guard page as swapped out.
bool holds_data(uptr page, u64 entry) {
  u8 byte = 0;
  return (entry & kPresentPage) != 0 || ((entry & kSwappedPage) != 0 && try_read_memory(&byte, page, 1));
}

}  // namespace

// /proc/self is empty once the main thread has ended.
MemoryMap::MemoryMap() : page_map_(kernel::openat(AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC)) {
  for_each_process_mapping([this](const ProcessMapping& mapping) {
    const bool is_private_file = mapping.name.starts_with('/') && !mapping.is_shared;
    mappings_.push_back({mapping.range, mapping.protection, mapping.name == "[heap]", is_private_file});
  });
}

MemoryMap::~MemoryMap() {
  for (const Mapping& part : opened_) kernel::mprotect(part.range.begin, part.range.size(), part.protection);
  if (!failed(page_map_)) kernel::close(page_map_);
}

std::span<const MemoryMap::Mapping> MemoryMap::overlapping(Range range) const {
  const Mapping* first =
      std::ranges::upper_bound(mappings_, range.begin, {}, [](const Mapping& mapping) { return mapping.range.end; });
  const Mapping* end = first;
  while (end != mappings_.end() && end->range.begin < range.end) ++end;
  return {first, end};
}

void MemoryMap::open_heap_blocks() {
  open(kSmallBlocks);
  for_each_large_block([this](const Block& block) {
    if (is_mapped(block)) open({block.begin, round_up(block.range().end, kPageSize)});
  });
}

void MemoryMap::open(Range range) {
  for (const Mapping& mapping : overlapping(range)) {
    if ((mapping.protection & PROT_READ) != 0) continue;
    const Range part = opened_.push_back({intersection(range, mapping.range), mapping.protection}).range;
    kernel::mprotect(part.begin, part.size(), mapping.protection | PROT_READ);
  }
}

void MemoryMap::for_each_readable_part(Range range, FunctionRef<void(Range)> visit) const {
  if (range.empty()) return;
  for (const Mapping& mapping : overlapping(range)) {
    if ((mapping.protection & PROT_READ) != 0) for_each_used_part(intersection(range, mapping.range), visit);
  }
}

void MemoryMap::for_each_used_part(Range range, FunctionRef<void(Range)> visit) const {
  const Range rest = for_each_run(range, 0, visit);
  if (!rest.empty()) visit(rest);
}

void MemoryMap::for_each_written_part(Range range, FunctionRef<void(Range)> visit) const {
  constexpr u64 kPageOfFile = u64{1} << 61;
  for (const Mapping& mapping : overlapping(range)) {
    const Range part = intersection(range, mapping.range);
    if (mapping.is_private_file) {
      for_each_run(part, kPageOfFile, visit);
    } else {
      visit(part);
    }
  }
}

Range MemoryMap::for_each_run(Range range, u64 unwanted, FunctionRef<void(Range)> visit) const {
  uptr run = range.begin;  // where the wanted pages before `page` start
  uptr page = round_down(range.begin, kPageSize);
  while (page < range.end) {
    u64 entries[512];
    const usize count = std::min(std::size(entries), (range.end - page + kPageSize - 1) / kPageSize);
    const long bytes = static_cast<long>(count * sizeof(u64));
    if (kernel::pread64(page_map_, entries, bytes, page / kPageSize * sizeof(u64)) != bytes) {
      // A process that has changed its user may not read the map. Trying each page of a huge range would take too long.
      if (range.size() > kGiB) break;
      std::fill_n(entries, count, kSwappedPage);
    }
    for (const u64 entry : std::span(entries, count)) {
      if ((entry & unwanted) != 0 || !holds_data(page, entry)) {
        if (run < page) visit({run, page});
        run = page + kPageSize;
      }
      page += kPageSize;
    }
  }
  const uptr known = std::clamp(page, range.begin, range.end);
  if (run < known) visit({run, known});
  return {known, range.end};
}

}  // namespace omnisan
