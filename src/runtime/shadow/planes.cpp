#include "shadow/planes.h"

#include <sys/mman.h>

#include "base/mapping.h"

namespace omnisan {

int map_planes() {
  struct Part {
    Range range;
    int protection;
  };
  constexpr int kOpen = PROT_READ | PROT_WRITE;
  constexpr Part kParts[] = {{kPlaneRanges[0], kOpen},
                             {kPlaneRanges[1], kOpen},
                             {kSmallBlocks, kOpen},
                             {kLargeBlocks, PROT_NONE},
                             {kStackFrames, kOpen}};
  for (const Part& part : kParts) {
    if (const int error = map_vacant_range(part.range, part.protection)) return error;
    advise(part.range, MADV_NOHUGEPAGE);
    advise(part.range, MADV_DONTDUMP);
  }
  return set_hot_segment(kHotSegmentBase);
}

void prefer_huge_pages(Range range, bool prefers) {
  // Whole huge pages, so that the advice for neighbouring ranges joins up in spite of the skew.
  const auto prefer = [prefers](uptr begin, usize size) {
    advise({round_down(begin, 2 * kMiB), round_down(begin + size, 2 * kMiB)},
           prefers ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  };
  for (const uptr begin :
       {range.begin, shadow_address(range.begin), hot_address(range.begin), origin_address(range.begin)}) {
    prefer(begin, range.size());
  }
  prefer(site_address(range.begin), range.size() / 2);
}

}  // namespace omnisan
