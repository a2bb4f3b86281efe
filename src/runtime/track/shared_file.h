// This process's tracker file, mapped. No descriptor stays open, so the program may close or reuse any.
#pragma once

#include <atomic>

#include "track/file_format.h"

namespace omnisan::track {

class SharedFile {
 public:
  // Prints the reason and returns false if the file cannot be made.
  bool create(Mode mode);

  // Tells the user why this process is not tracked, and returns false.
  static bool give_up(std::string_view subject, std::string_view problem);

  File* operator->() const { return file_; }
  Range range() const { return {address_of(file_), address_of(file_) + size_}; }

  void note(Condition condition) const { std::atomic_ref(file_->header.conditions).fetch_or(condition); }

  // Finds storage for `count` more items, where a plain write would raise SIGBUS on a full file system.
  template <typename Item, u32 kCapacity>
  static bool make_room(Table<Item, kCapacity>& table, u32 count) {
    if (count > kCapacity - table.size) return false;
    const uptr end = address_of(table.items + table.size);
    return allocate_pages({round_up(end, kPageSize), round_up(end + count * sizeof(Item), kPageSize)});
  }

  // Adds an item that `fill` sets up. False if there is no room. One thread at a time appends to a table.
  template <typename Item, u32 kCapacity, typename Fill>
  static bool append(Table<Item, kCapacity>& table, Fill fill) {
    if (!make_room(table, 1)) return false;
    fill(table.items[table.size]);
    std::atomic_ref(table.size).store(table.size + 1, std::memory_order_release);
    return true;
  }

  // A child of fork shares the mapping with a parent that goes on changing it. So the parent takes a private copy
  // while nothing changes, and the child makes a file of its own from that, at the same address.
  void copy_before_fork();
  void drop_copy();
  bool adopt_copy();

 private:
  static bool allocate_pages(Range pages);
  bool publish(File& contents);

  File* file_ = nullptr;
  File* copy_ = nullptr;
  usize size_ = 0;
};

}  // namespace omnisan::track
