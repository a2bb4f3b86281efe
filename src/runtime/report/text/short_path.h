// Paths as the terminal shows them.
#pragma once

#include "base/text.h"

namespace omnisan {

// Prints what the option strip_path_prefix leaves of a path.
struct WholePath {
  std::string_view path;
};

Writer& operator<<(Writer& out, WholePath path);

// Prints a path without its "." and ".." steps, and from the folder of the user's shell if it lies below that.
struct ShortPath {
  std::string_view path;
};

Writer& operator<<(Writer& out, ShortPath path);

}  // namespace omnisan
