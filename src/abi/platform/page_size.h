// The size of a page on Linux x86-64.
#pragma once

#include <cstddef>

namespace omnisan {

inline constexpr std::size_t kPageSize = 4096;

}  // namespace omnisan
