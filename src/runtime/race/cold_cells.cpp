#include "race/cold_cells.h"

#include "race/constant_pages.h"
#include "race/lanes.h"
#include "shadow/memory_state.h"

namespace omnisan {
namespace {

constinit void (*release_sync_object_list)(u32) = nullptr;

void release_all_attachments(std::span<ColdCell> page) {
  for (ColdCell& cell : page) {
    if (cell.more != 0 || cell.sync_object != 0) release_attachments(cell);
  }
}

void leave_as_it_is(std::span<LaneEntry> /*page*/) {}

// The hot words of `range` have been reset.
void release_side_pages(Range range) {
  cold_cells.release(range, 0, release_all_attachments);
  for (Lane lane = 0; lane < HotWord::kLaneCount; ++lane) lanes.release(range, lane, leave_as_it_is);
  unmark_constant(range);
}

}  // namespace

void start_side_tables(void (*release_sync_objects)(u32)) {
  release_sync_object_list = release_sync_objects;
  release_history = release_side_pages;
  cold_cells.start();
  lanes.start();
  extra_cells.table().map(1 << 30, "the history of shared memory");
}

void release_attachments(ColdCell& cell) {
  for (u32 index = std::exchange(cell.more, 0); index != 0;) {
    const u32 next = extra_cells[index].more;
    extra_cells.give_back(std::exchange(index, next));
  }
  if (cell.sync_object != 0) release_sync_object_list(std::exchange(cell.sync_object, 0));
}

void sweep_side_pages() {
  cold_cells.sweep(
      [](HotWord hot, unsigned) {
        return hot.bits != HotWord::kUnaddressable && (hot.bits & (HotWord::kColdBits | HotWord::kLockedBit)) != 0;
      },
      release_all_attachments);
  lanes.sweep([](HotWord hot, Lane lane) { return hot.bits != HotWord::kUnaddressable && hot.has_lane(lane); },
              leave_as_it_is);
}

usize side_bytes_in_use() { return cold_cells.bytes_in_use() + lanes.bytes_in_use(); }

}  // namespace omnisan
