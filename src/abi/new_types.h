// How the plugin tells the runtime which type a `new` makes. DWARF has no place for that, so the plugin adds a
// structure for each `new` to the debug information. Its one member lies where the object does within the block.
#pragma once

#include <algorithm>
#include <array>

#include "abi/fnv.h"

namespace omnisan {

// The name of that structure. `function` holds the `new`, and is a linkage name if it has one.
class NewTypeName {
 public:
  constexpr NewTypeName(std::string_view function, u64 line, u64 column) {
    u64 hash = fnv1a(function) + (line << 16) + column;
    for (auto* at = std::ranges::copy(kPrefix, letters_.data()).out; at != letters_.end(); hash >>= 4)
      *at++ = "0123456789abcdef"[hash % 16];
  }

  constexpr std::string_view view() const { return {letters_.data(), letters_.size()}; }

 private:
  static constexpr std::string_view kPrefix = "__omnisan_new_";

  std::array<char, kPrefix.size() + 16> letters_{};
};

}  // namespace omnisan
