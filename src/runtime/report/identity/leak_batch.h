// The leaks that one check has found. One leaking line is reached by many call paths, and is told once.
#pragma once

#include "base/containers/hash_map.h"
#include "finding/finding.h"

namespace omnisan {

class LeakBatch {
 public:
  // The first piece of evidence is the direct leak. Of those that are the same bug, the first one's stacks are shown.
  void add(Finding leak);

  // Reports them, and returns how many are not suppressed.
  usize report_all() const;

 private:
  struct Entry {
    Finding leak;
    bool is_suppressed;
    bool has_other_paths = false;
  };

  Vector<Entry> entries_;
  HashMap<usize> entry_by_place_;  // its index, plus one
};

}  // namespace omnisan
