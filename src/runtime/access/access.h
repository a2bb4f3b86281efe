// Takes one access through the address, race and value checks.
#pragma once

#include "thread/access.h"

namespace omnisan {

// Runs the address and race checks that `access` wants. False if the range is not all addressable; it then takes no
// part in any other check, so that one bug is one finding.
bool check_access(Thread& thread, const Access& access);

// The same, and for a read also reports uninitialised bytes: for a library function that uses all that it reads.
void check_use_of_range(Thread& thread, const Access& access);

}  // namespace omnisan
