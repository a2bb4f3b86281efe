#include "check/leak/memory_map.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <charconv>

#include "base/system_call.h"
#include "base/text.h"
#include "heap/heap.h"

namespace omnisan {

u64 take_number(std::string_view& text, std::string_view separators, int base) {
  std::string_view digits = take_until(text, separators);
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  u64 value = 0;
  std::from_chars(digits.begin(), digits.end(), value, base);
  return value;
}

// /proc/self is empty once the main thread has ended.
MemoryMap::MemoryMap()
    : page_map_(system_call(SYS_openat, AT_FDCWD, "/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC)) {
  Text text;
  read_file("/proc/thread-self/maps", text);
  for (std::string_view rest = text.view(); !rest.empty();) {
    std::string_view line = take_until(rest, "\n");
    const Range range{take_number(line, "-", 16), take_number(line, " ", 16)};
    if (line.size() < 3) continue;
    const int protection =
        (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) | (line[2] == 'x' ? PROT_EXEC : 0);
    mappings_.push_back({range, protection, line.ends_with(" [heap]")});
  }
}

MemoryMap::~MemoryMap() {
  for (const Mapping& part : opened_) system_call(SYS_mprotect, part.range.begin, part.range.size(), part.protection);
  if (!failed(page_map_)) system_call(SYS_close, page_map_);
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
    system_call(SYS_mprotect, part.begin, part.size(), mapping.protection | PROT_READ);
  }
}

void MemoryMap::for_each_readable_part(Range range, FunctionRef<void(Range)> visit) const {
  if (range.empty()) return;
  for (const Mapping& mapping : overlapping(range)) {
    if ((mapping.protection & PROT_READ) != 0) for_each_touched_part(intersection(range, mapping.range), visit);
  }
}

void MemoryMap::for_each_touched_part(Range range, FunctionRef<void(Range)> visit) const {
  constexpr u64 kPresentOrSwapped = u64{3} << 62;
  if (range.size() < 256 * kKiB) return visit(range);
  uptr run = range.begin;  // where the touched pages before `page` start
  for (uptr page = round_down(range.begin, kPageSize); page < range.end;) {
    u64 entries[512];
    const usize count = std::min(std::size(entries), (range.end - page + kPageSize - 1) / kPageSize);
    const long bytes = static_cast<long>(count * sizeof(u64));
    if (system_call(SYS_pread64, page_map_, entries, bytes, page / kPageSize * sizeof(u64)) != bytes) break;
    for (const u64 entry : std::span(entries, count)) {
      if ((entry & kPresentOrSwapped) == 0) {
        if (run < page) visit({run, page});
        run = page + kPageSize;
      }
      page += kPageSize;
    }
  }
  if (run < range.end) visit({run, range.end});
}

}  // namespace omnisan
