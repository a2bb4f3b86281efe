// C++ names, through libiberty's demangler in the form that does not allocate.
#pragma once

#include <string_view>

#include "base/text.h"

namespace omnisan {

inline constexpr usize kLongestDemangledName = 32 * kKiB;

constexpr bool is_mangled(std::string_view name) { return name.starts_with("_Z"); }

// Sets `out` to the readable form of `name`, cut off if it is too long. False if the name cannot be read.
// A long name takes much stack: up to 32 MiB for one that is made to.
bool demangle(std::string_view name, Writer& out);

}  // namespace omnisan
