// Pages that nothing in the process can write. A read of them races with nothing, and so needs no history.
#pragma once

#include <cstring>

#include "base/mapping.h"
#include "options/options.h"
#include "shadow/planes.h"

namespace omnisan {

OMNISAN_INLINE uptr page_flag_address(uptr address) { return kPageFlags.begin + static_cast<u32>(address / kPageSize); }

OMNISAN_INLINE bool is_constant(uptr address) { return *pointer_to<volatile u8>(page_flag_address(address)) != 0; }

// `pages` are whole pages of program memory. Flags cost memory, so a huge range gets them only for its start.
inline void mark_constant(Range pages) {
  if (!options.race_shortcuts) return;
  std::memset(pointer_to(page_flag_address(pages.begin)), 1, std::min(pages.size(), 4 * kGiB) / kPageSize);
}

inline void unmark_constant(Range range) {
  zero_and_release({page_flag_address(range.begin), page_flag_address(range.end - 1) + 1});
}

}  // namespace omnisan
