// Two slow tests for a vector that foreign code has grown without writing anything that shows.
#pragma once

#include "heap/block.h"
#include "thread/thread.h"

namespace omnisan {

// Whether this thread may be in a constructor, or the like, that a foreign push_back has called.
bool may_construct_for_foreign_code(Caller caller, const Block& storage);

// Whether memory holds the three pointers of a vector that has this storage, and elements up to beyond `address`.
bool is_within_some_vector(const Thread& thread, const Block& storage, uptr address);

}  // namespace omnisan
