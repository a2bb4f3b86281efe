#include "base/allocator.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/mapping.h"
#include "base/spin_lock.h"

namespace omnisan {
namespace {

constexpr usize kSmallest = 16;
constexpr usize kLargest = 32 * kKiB;
constexpr usize kSlabSize = 256 * kKiB;
constexpr const char* kPurpose = "the runtime's own data";

// The blocks of one power-of-two size.
struct alignas(64) Pool {
  SpinLock<LockRank::kAllocatorPool> lock;
  void* freed OMNISAN_GUARDED_BY(lock) = nullptr;  // linked through each block's first word
  Range unused OMNISAN_GUARDED_BY(lock);
};

constexpr unsigned size_log(usize size) { return std::bit_width(std::max(size, kSmallest) - 1); }

constinit Pool pools[size_log(kLargest) + 1];

}  // namespace

void* internal_allocate(usize size) {
  if (size > kLargest) return map_pages(size, kPurpose);
  const unsigned log = size_log(size);
  Pool& pool = pools[log];
  const Locked locked(pool.lock);
  if (pool.freed != nullptr) return std::exchange(pool.freed, *static_cast<void**>(pool.freed));
  if (pool.unused.empty()) {
    const uptr slab = address_of(map_pages(kSlabSize, kPurpose));
    pool.unused = {slab, slab + kSlabSize};
  }
  return pointer_to(std::exchange(pool.unused.begin, pool.unused.begin + (usize{1} << log)));
}

void internal_free(void* block, usize size) {
  if (block == nullptr) return;
  if (size > kLargest) return unmap_pages(block, size);
  Pool& pool = pools[size_log(size)];
  const Locked locked(pool.lock);
  *static_cast<void**>(block) = std::exchange(pool.freed, block);
}

const char* keep_string(std::string_view text) {
  auto* copy = static_cast<char*>(internal_allocate(text.size() + 1));
  *std::copy(text.begin(), text.end(), copy) = '\0';
  return copy;
}

}  // namespace omnisan
