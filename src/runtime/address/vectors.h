// The spare capacity of a vector: of any annotated container whose storage is a whole block from operator new.
//
// It is unaddressable, and holds the fill pattern. Foreign code grows vectors without saying so, and then the ban is
// wrong. So an access there is a finding only if nothing speaks for such growth, and otherwise lifts the block's ban.
#pragma once

#include "thread/access.h"

namespace omnisan {

// As with uninitialised bytes, a huge block cannot be both filled and untouched.
inline Range watched_part_of(Range storage) {
  return {storage.begin, std::min(storage.end, storage.begin + options.max_poisoned_size_mb * kMiB)};
}

// For an access that has met an unaddressable byte. True if that has become addressable.
bool lift_outdated_ban(Thread& thread, const Access& access, uptr bad_address);

}  // namespace omnisan
