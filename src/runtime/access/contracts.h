// The accesses that a prebuilt function makes for its instrumented caller.
#pragma once

#include "access/access.h"

namespace omnisan {

// In characters of `width` bytes, and at most `limit`. It may fault, so it is called outside the runtime.
usize string_length(uptr text, usize limit, u32 width);

// The bytes of a string with its terminator, but of at most `limit` characters. It may fault too.
inline Range string_range(uptr text, usize limit, u32 width) {
  return {text, text + std::min(string_length(text, limit, width) + 1, limit) * width};
}

// The characters that strtol takes in this base: spaces, a sign, a prefix and digits. It may fault too.
usize numeral_length(uptr text, usize base, u32 width);

// How many bytes of each side a comparison looks at. It may fault too.
usize compared_size(uptr left, uptr right, usize limit, Comparison comparison);

// A read uses all its bytes, and a write initialises them.
void apply_access(Thread& thread, const Access& access);

// The same for a function that looks for the end as it goes. An uninitialised byte is what leads it on, so that is
// the finding, rather than the overflow that follows.
void apply_scan(Thread& thread, Access access);

// Memory from a library's own pool starts a new life: initialised, and without the accesses of its last user.
void renew(Range range);

}  // namespace omnisan
