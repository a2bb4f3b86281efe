// The limit that the program has set on its memory. The kernel cannot be given it, since the planes alone are larger.
// Thread-safe.
#pragma once

#include <algorithm>
#include <atomic>

#include "options/options.h"

namespace omnisan {

// It goes by the least that the program would use without us, so that it refuses nothing that the kernel would allow.
class Allowance {
 public:
  void set_limit(usize bytes) { limit_ = bytes; }
  bool is_limited() const { return limit_ != kUnlimited; }

  // Whether `bytes` more would fit.
  bool allows(usize bytes) const {
    if (!is_limited()) return true;
    // With its gap, a small block takes up to about twice its native room. The quarantine may hold a batch too many.
    const usize taken = large_bytes + chunk_bytes / 2;
    const usize used = taken - std::min(taken, 2 * options.quarantine_size_mb * kMiB);
    return bytes <= limit_ && used <= limit_ - bytes;
  }

  std::atomic<usize> chunk_bytes{0};  // that the threads have taken for small blocks
  std::atomic<usize> large_bytes{0};  // of the large blocks that are mapped

 private:
  static constexpr usize kUnlimited = ~usize{0};

  std::atomic<usize> limit_{kUnlimited};
};

inline constinit Allowance allowance;

}  // namespace omnisan
