// The history of a word beyond its hot word. Only pages that need one get a page of cells.
#pragma once

#include "base/node_pool.h"
#include "shadow/planes.h"

namespace omnisan {

// A cell is changed only under its word's lock, and counts only while the hot word does not call it stale. So
// memory that starts a new life resets its hot words alone, and the cell is emptied when it is next needed.
struct ColdCell {
  static constexpr int kRecords = 2;

  u64 records[kRecords];  // each has the layout of a hot word; zero if unused
  u32 sites[kRecords];
  u32 more;         // the next cell of this word, in `extra_cells`
  u32 sync_object;  // the first of the word's locks and atomics
};
static_assert(sizeof(ColdCell) == 32);

OMNISAN_GLOBAL inline NodePool<ColdCell> extra_cells;

// `release_sync_objects` gets the `sync_object` of a cell that is emptied.
void start_cold_cells(void (*release_sync_objects)(u32 first));

namespace detail {

using ColdPage = ColdCell[kPageSize / 8];

OMNISAN_INLINE std::atomic<u32>& cold_page_entry(uptr address) {
  return pointer_to<std::atomic<u32>>(kColdPageTable.begin)[(address & kWindowMask) / kPageSize];
}

u32 add_cold_page(uptr address);

}  // namespace detail

OMNISAN_INLINE ColdCell& cold_cell_of(uptr address) {
  u32 page = detail::cold_page_entry(address).load(std::memory_order_acquire);
  if (page == 0) [[unlikely]]
    page = detail::add_cold_page(address);
  return pointer_to<detail::ColdPage>(kColdPages.begin)[page][address % kPageSize / 8];
}

void release_attachments(ColdCell& cell);

OMNISAN_INLINE void empty_cell(ColdCell& cell) {
  if (cell.more != 0 || cell.sync_object != 0) [[unlikely]]
    release_attachments(cell);
  cell = {};
}

// Gives back the cells of the whole pages in `range`, whose hot words have been reset.
void release_cold_pages(Range range);

}  // namespace omnisan
