// The life of a vector's elements, as its annotations tell it. address/vectors.h has the check.
#pragma once

#include "abi/types.h"

namespace omnisan {

// The end of the elements in `storage` has moved. False if that is no vector's.
bool move_end_of_vector(Range storage, uptr old_end, uptr new_end);

}  // namespace omnisan
