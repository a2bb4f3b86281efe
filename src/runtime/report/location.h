// Picks the one frame that stands for a stack.
#pragma once

#include "report/finding.h"
#include "symbolize/symbolize.h"

// The linker's names for the two ends of this module's code.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], __etext[];

namespace omnisan {

inline bool is_runtime_code(uptr pc) { return Range{address_of(__ehdr_start), address_of(__etext)}.contains(pc); }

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
