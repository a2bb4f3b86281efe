#include "symbolize/unwind/stack_memory.h"

#include <algorithm>
#include <atomic>

#include "base/system_call.h"

namespace omnisan::unwind {
namespace {

// Pages further than this from the known ones are taken to be another stack's.
constexpr usize kLargestGap = kMiB;

// The pages that this thread's earlier walks found readable, in one word so that a signal cannot tear it: the first
// page's number, and then the count. They are trusted only while the thread runs in them, since a fiber's stack may
// have been unmapped since.
constexpr unsigned kCountBits = 20;
constinit thread_local std::atomic<u64> known_pages = 0;

Range load_known_pages() {
  const u64 word = known_pages.load(std::memory_order_relaxed);
  const uptr begin = (word >> kCountBits) * kPageSize;
  return {begin, begin + (word & ((1U << kCountBits) - 1)) * kPageSize};
}

void store_known_pages(Range pages) {
  const u64 count = std::min<u64>(pages.size() / kPageSize, (1U << kCountBits) - 1);
  known_pages.store(pages.begin / kPageSize << kCountBits | count, std::memory_order_relaxed);
}

bool are_readable(Range pages) {
  for (uptr page = pages.begin; page < pages.end; page += kPageSize) {
    u8 byte = 0;
    if (!try_read_memory(&byte, page, 1)) return false;
  }
  return true;
}

}  // namespace

StackMemory::StackMemory() {
  const uptr page = round_down(address_of(this), kPageSize);
  const Range known = load_known_pages();
  if (known.contains(page)) {
    readable_ = {page, known.end};
    return;
  }
  const bool has_grown = known.begin - page <= kLargestGap && are_readable({page + kPageSize, known.begin});
  readable_ = {page, has_grown ? known.end : page + kPageSize};
  store_known_pages(readable_);
}

bool StackMemory::probe(uptr address) {
  const Range pages{round_down(address, kPageSize), round_up(address + sizeof(u64), kPageSize)};
  if (pages.empty()) return false;
  const bool is_near = pages.begin >= readable_.begin && pages.end - readable_.end <= kLargestGap;
  if (is_near && are_readable({readable_.end, pages.end})) {
    readable_.end = pages.end;
    if (is_own_stack_) store_known_pages(readable_);
    return true;
  }
  if (!are_readable(pages)) return false;
  readable_ = pages;
  is_own_stack_ = false;
  return true;
}

}  // namespace omnisan::unwind
