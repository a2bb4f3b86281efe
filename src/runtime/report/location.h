// Picks the one frame that stands for a stack.
#pragma once

#include "base/own_code.h"
#include "finding/finding.h"
#include "symbolize/symbolize.h"

namespace omnisan {

// Whether the frame lies in the system's headers or libraries.
bool is_system_code(const SourceFrame& frame);

// Whether the frame has a line outside the system's headers and libraries.
bool is_user_code(const SourceFrame& frame);

// Visits each frame, inlined ones included, with the address that was looked up, until `visit` returns false.
void for_each_frame(std::span<const uptr> stack, FunctionRef<bool(uptr pc, const SourceFrame&)> visit);

// Visits the innermost frame of the user's own code or, if there is none, the innermost outside the runtime.
void visit_key_frame(std::span<const uptr> stack, FunctionRef<void(const SourceFrame&)> visit);

// Hashes of the key frame, which are equal for all copies that the optimizer made of one line.
struct Location {
  u64 line = 0;
  u64 function = 0;
};

Location location_of(std::span<const uptr> stack);

}  // namespace omnisan
