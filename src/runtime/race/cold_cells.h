// The history of a word beyond its hot word and its lanes.
#pragma once

#include "shadow/side_table.h"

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

OMNISAN_GLOBAL inline SideTable<ColdCell, SideTableName::kColdCells> cold_cells;
OMNISAN_GLOBAL inline NodePool<ColdCell> extra_cells;

// Sets up the cells and the lanes. `release_sync_objects` gets the `sync_object` of a cell that is emptied.
void start_side_tables(void (*release_sync_objects)(u32 first));

void release_attachments(ColdCell& cell);

OMNISAN_INLINE void empty_cell(ColdCell& cell) {
  if (cell.more != 0 || cell.sync_object != 0) [[unlikely]]
    release_attachments(cell);
  cell = {};
}

// Gives back every page of cells or lanes that no word counts any more. Other threads must be paused.
void sweep_side_pages();

usize side_bytes_in_use();

}  // namespace omnisan
