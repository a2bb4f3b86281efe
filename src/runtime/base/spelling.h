// Finding the name that someone meant to type.
#pragma once

#include <algorithm>
#include <string_view>

#include "abi/types.h"

namespace omnisan {

// The least number of letters to insert, remove or replace to turn `typed` into the first 63 letters of `known`.
constexpr usize edit_distance(std::string_view typed, std::string_view known) {
  usize row[64] = {};
  const usize width = std::min<usize>(known.size(), 63);
  for (usize column = 0; column <= width; ++column) row[column] = column;
  for (const char letter : typed) {
    usize diagonal = row[0]++;
    for (usize column = 1; column <= width; ++column) {
      const usize replaced = diagonal + (letter != known[column - 1] ? 1 : 0);
      diagonal = row[column];
      row[column] = std::min({replaced, diagonal + 1, row[column - 1] + 1});
    }
  }
  return row[width];
}

}  // namespace omnisan
