#include "check/sync_objects.h"

namespace omnisan {
namespace {

OMNISAN_GLOBAL NodePool<SyncObject> objects;

// Returns the next in its word. The clocks keep their storage for the next use.
u32 end_object(u32 index) {
  SyncObject& object = objects[index];
  const u32 next = object.next;
  object.clock.clear();
  object.shared_clock.clear();
  objects.give_back(index);
  return next;
}

}  // namespace

void start_sync_objects() {
  objects.table().map(1 << 30, "the clocks of locks and atomics");
  start_cold_cells([](u32 index) {
    while (index != 0) index = end_object(index);
  });
}

bool has_sync_objects() { return objects.table().size() > 1; }

SyncObject* find_sync_object(LockedWord& word, uptr address) {
  for (u32 index = word.has_cell() ? word.cell().sync_object : 0; index != 0; index = objects[index].next) {
    if (objects[index].offset == address % 8) return &objects[index];
  }
  return nullptr;
}

SyncObject& sync_object(LockedWord& word, uptr address) {
  if (SyncObject* found = find_sync_object(word, address)) return *found;
  const u32 index = objects.take();
  SyncObject& object = objects[index];
  object.last_releaser = kNoThread;
  object.offset = address % 8;
  object.next = std::exchange(word.cell().sync_object, index);
  return object;
}

void end_sync_objects(ColdCell& cell, ByteMask bytes) {
  for (u32* link = &cell.sync_object; *link != 0;) {
    if ((bytes >> objects[*link].offset & 1) != 0) {
      *link = end_object(*link);
    } else {
      link = &objects[*link].next;
    }
  }
}

}  // namespace omnisan
