// The contracts that every compilation starts with: what the functions of well-known prebuilt libraries do, in the
// language of docs/contracts.md. Their sizes and offsets are those of x86-64.
#pragma once

#include <span>
#include <string_view>

namespace omnisan {

// One file of builtin/. A library may have several.
struct BuiltinContracts {
  std::string_view library;
  std::string_view text;
};

// A later one goes before an earlier one.
std::span<const BuiltinContracts> builtin_contracts();

}  // namespace omnisan
