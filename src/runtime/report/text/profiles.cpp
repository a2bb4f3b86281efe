#include "report/text/profiles.h"

#include <algorithm>
#include <functional>

#include "finding/finding.h"
#include "report/text/stack_text.h"

namespace omnisan {

void write_heap_profile(Writer& out, std::span<HeapShare> shares, usize percent, usize most_stacks) {
  HeapShare all;
  for (const HeapShare& share : shares) all = {0, all.bytes + share.bytes, all.blocks + share.blocks};
  out << "Live heap: " << all.bytes << " bytes in " << all.blocks << " block(s)\n";
  std::ranges::sort(shares, std::greater{}, &HeapShare::bytes);
  usize told = 0;
  for (const HeapShare& share : shares.first(std::min(most_stacks, shares.size()))) {
    if (100 * told >= percent * all.bytes) break;
    told += share.bytes;
    out << share.bytes << " bytes (" << 100 * share.bytes / all.bytes << "%) in " << share.blocks
        << " block(s) from:\n";
    write_stack(out, frames_of(share.stack));
  }
}

void write_coverage_note(Writer& out, std::string_view path, usize places, bool is_written) {
  out << "OmniSanitizer: " << (is_written ? "wrote" : "cannot write") << " the coverage of " << places
      << (places == 1 ? " place to " : " places to ") << path << '\n';
}

}  // namespace omnisan
