// What reports tell of a thread: who made it, where, and its name. Not thread-safe.
#pragma once

#include "base/containers/hash_map.h"
#include "base/thread_id.h"
#include "depot/stack_depot.h"

namespace omnisan {

// Keeps those of the newest threads, and of all that have not been retired.
class ThreadRecords {
 public:
  static constexpr ThreadId kMostRecent = 1 << 16;

  struct Record {
    ThreadId creator;
    StackId created_at;
    u32 seat;
    bool is_retired = false;
    Vector<char> name;  // without a terminator
  };

  // How many threads there have been, and so the next one's id.
  ThreadId count() const { return count_; }

  ThreadId add(Record record) {
    if (count_ < kMostRecent) {
      recent_.push_back(std::move(record));
    } else if (Record old = std::exchange(recent_[count_ % kMostRecent], std::move(record)); !old.is_retired) {
      elders_[key_of(count_ - kMostRecent)] = std::move(old);
    }
    return count_++;
  }

  // Null if it is forgotten. The pointer holds until the next change.
  Record* find(ThreadId id) {
    if (id >= count_) return nullptr;
    return count_ - id <= kMostRecent ? &recent_[id % kMostRecent] : elders_.find(key_of(id));
  }

  void retire(ThreadId id) {
    find(id)->is_retired = true;
    elders_.erase(key_of(id));
  }

 private:
  static u64 key_of(ThreadId id) { return u64{id} + 1; }

  Vector<Record> recent_;
  HashMap<Record> elders_;
  ThreadId count_ = 0;
};

}  // namespace omnisan
