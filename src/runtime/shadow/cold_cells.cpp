#include "shadow/cold_cells.h"

#include <sys/mman.h>

namespace omnisan {
namespace {

// One flag for each so many bytes tells whether any of their pages ever had cells. It keeps unmapping a huge,
// unused range quick.
constexpr usize kFlaggedSpan = 16 * kMiB;

OMNISAN_GLOBAL NodePool<detail::ColdPage> cold_pages;
constinit void (*release_sync_object_list)(u32) = nullptr;

std::atomic<bool>& span_flag(uptr address) {
  constexpr uptr kFlags = kColdPageTable.begin + (kWindowMask + 1) / kPageSize * sizeof(u32);
  return pointer_to<std::atomic<bool>>(kFlags)[(address & kWindowMask) / kFlaggedSpan];
}

}  // namespace

void start_cold_cells(void (*release_sync_objects)(u32)) {
  release_sync_object_list = release_sync_objects;
  cold_pages.table().attach(pointer_to(kColdPages.begin), kColdPages.size() / sizeof(detail::ColdPage));
  advise({kColdPages.begin + 2 * kMiB, kColdPages.end}, MADV_HUGEPAGE);
  extra_cells.table().map(1 << 30, "the history of shared memory");
}

u32 detail::add_cold_page(uptr address) {
  span_flag(address).store(true, std::memory_order_relaxed);
  const u32 page = cold_pages.take();
  u32 present = 0;
  if (cold_page_entry(address).compare_exchange_strong(present, page)) return page;
  cold_pages.give_back(page);
  return present;
}

void release_attachments(ColdCell& cell) {
  for (u32 index = std::exchange(cell.more, 0); index != 0;) {
    const u32 next = extra_cells[index].more;
    extra_cells.give_back(std::exchange(index, next));
  }
  if (cell.sync_object != 0) release_sync_object_list(std::exchange(cell.sync_object, 0));
}

void release_cold_pages(Range range) {
  const uptr end = round_down(range.end, kPageSize);
  for (uptr address = round_up(range.begin, kPageSize); address < end; address += kPageSize) {
    if (!span_flag(address).load(std::memory_order_relaxed)) {
      address = round_down(address, kFlaggedSpan) + kFlaggedSpan - kPageSize;
      continue;
    }
    std::atomic<u32>& entry = detail::cold_page_entry(address);
    const u32 page = entry.load(std::memory_order_relaxed) != 0 ? entry.exchange(0) : 0;
    if (page == 0) continue;
    for (ColdCell& cell : cold_pages[page]) {
      if (cell.more != 0 || cell.sync_object != 0) release_attachments(cell);
    }
    cold_pages.give_back(page);
  }
}

}  // namespace omnisan
