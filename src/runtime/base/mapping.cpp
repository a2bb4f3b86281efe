#include "base/mapping.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "base/exhaustion.h"
#include "base/fatal.h"
#include "base/system_call.h"
#include "base/text.h"

namespace omnisan {
namespace {

constexpr int kLazyPrivate = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Reading first keeps a page that was never written from being allocated.
void zero_if_needed(uptr begin, uptr end) {
  u8 any = 0;
  for (uptr at = begin; at < end; ++at) any |= *pointer_to(at);
  if (any != 0) std::memset(pointer_to(begin), 0, end - begin);
}

}  // namespace

void* try_map_pages(usize size) {
  const long result = kernel::mmap(0, size, PROT_READ | PROT_WRITE, kLazyPrivate, -1, 0);
  return failed(result) ? nullptr : pointer_to(result);
}

void* map_pages(usize size, const char* purpose) {
  if (void* pages = try_map_pages(size)) return pages;
  FixedText<256> message;
  message << "out of memory for " << purpose << " (" << size << " bytes)";
  if (const std::string_view advice = advice_on_mappings(); !advice.empty()) message << ": " << advice;
  fatal(message.view());
}

void unmap_pages(void* pages, usize size) { kernel::munmap(pages, size); }

int map_vacant_range(Range range, int protection) {
  const long result = kernel::mmap(range.begin, range.size(), protection, kLazyPrivate | MAP_FIXED_NOREPLACE, -1, 0);
  if (failed(result)) return static_cast<int>(-result);
  if (static_cast<uptr>(result) == range.begin) return 0;
  unmap_pages(pointer_to(result), range.size());  // a kernel that takes the address as a hint
  return EEXIST;
}

void zero_and_release(Range range) {
  if (range.size() < 64 * kKiB) return zero_if_needed(range.begin, range.end);
  const Range pages{round_up(range.begin, kPageSize), round_down(range.end, kPageSize)};
  zero_if_needed(range.begin, pages.begin);
  advise(pages, MADV_DONTNEED);
  zero_if_needed(pages.end, range.end);
}

void advise(Range range, int advice) {
  const uptr begin = round_down(range.begin, kPageSize);
  kernel::madvise(begin, range.end - begin, advice);
}

}  // namespace omnisan
