// State that a prebuilt library keeps to itself, such as the environment. Each name gets a byte of ours, so that its
// uses go through the race check like any other access. Thread-safe.
#pragma once

#include "abi/types.h"

namespace omnisan {

// In a finding, it stands where a global variable has its module.
inline constexpr char kHiddenStateModule[] = "a library's hidden state";

// `key` is a hash of the name, and not zero. Empty, after a warning, if there is no room for another name.
Range place_of_hidden_state(u64 key, const char* name);

// Null if `address` is no such place.
const char* name_of_hidden_state(uptr address);

}  // namespace omnisan
