// File names, put together without allocation.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/text.h"

namespace omnisan {

inline constexpr usize kLongestPath = 4096;
using Path = FixedText<kLongestPath>;

// With its final slash; empty for a bare name.
inline std::string_view directory_of(std::string_view path) {
  return {path.begin(), path.begin() + (path.rfind('/') + 1)};
}

inline std::string_view name_of(std::string_view path) {
  path.remove_prefix(directory_of(path).size());
  return path;
}

// Sets `out` to the parts with slashes between them. An absolute part replaces those before it.
inline void join_path(Writer& out, std::initializer_list<std::string_view> parts) {
  out.clear();
  for (const std::string_view part : parts) {
    if (part.empty()) continue;
    if (part.starts_with('/')) out.clear();
    if (!out.view().empty() && !out.view().ends_with('/')) out << '/';
    out << part;
  }
}

}  // namespace omnisan
