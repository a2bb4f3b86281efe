// The once-only rule: which findings of this process are news.
#pragma once

#include "base/containers/hash_map.h"
#include "report/fingerprint.h"

namespace omnisan {

// Not thread-safe.
class ToldBugs {
 public:
  struct Bug {
    Fingerprints fingerprints;
    u64 places = 0;
  };

  // False if the finding has been seen at these very lines, under the same `treatment`, which is any number.
  bool add_place(const Finding& finding, const Identity& identity, u64 treatment);

  // The bug that a new place belongs to, which has one place if it is new too. It holds until the next call.
  const Bug& add_to_bug(const Finding& finding, const Identity& identity, Fingerprints fingerprints);

 private:
  HashMap<bool> places_;
  HashMap<usize> bug_by_tie_;  // its index, plus one
  Vector<Bug> bugs_;
};

}  // namespace omnisan
