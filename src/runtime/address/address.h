// The address check: may these bytes be touched at all?
#pragma once

#include "thread/access.h"

namespace omnisan {

// False if any byte is unaddressable, which it reports if the access wants the check.
bool check_address(Thread& thread, const Access& access);

void report_bad_access(Thread& thread, const Access& access, uptr bad_address);

void report_overlap(Thread& thread, const Access& write, Range source);

}  // namespace omnisan
