// FNV-1a, for hashes that are stored, or that objects from different compilers must agree on.
#pragma once

#include <string_view>

#include "abi/types.h"

namespace omnisan {

constexpr u64 fnv1a(std::string_view text) {
  u64 hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<u8>(letter)) * 0x100000001b3;
  return hash;
}

}  // namespace omnisan
