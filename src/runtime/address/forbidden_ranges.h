// Memory that the program itself declares unaddressable: the unused parts of its pools and containers.
#pragma once

#include <optional>

#include "finding/finding.h"
#include "thread/thread.h"

namespace omnisan {

// `error` is what an access there will be: kUseAfterPoison or kContainerOverflow. The contents keep their state.
void forbid(const Thread& thread, Range range, Kind error);
void allow(Range range);

inline constinit std::atomic<bool> has_declared_errors{false};

// For new memory, where the declarations about an earlier life of its addresses may be left.
void forget_declared_errors(Range range);

// The error that the program has declared for an unaddressable byte, if any.
std::optional<Kind> declared_error_at(uptr address);

}  // namespace omnisan
