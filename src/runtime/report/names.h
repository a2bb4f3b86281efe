// Shorter forms of demangled names, and text that is safe to show.
#pragma once

#include "base/text.h"

namespace omnisan {

// Prints a name without the standard library's default template arguments, and with "<...>" for its long ones.
struct Folded {
  std::string_view name;
};

Writer& operator<<(Writer& out, Folded folded);

// Prints "shop::Cart::add" for "std::vector<int> shop::Cart<int>::add(int) const".
struct Brief {
  std::string_view function;
};

Writer& operator<<(Writer& out, Brief brief);

// Prints '?' for each control character, so that a name can neither start a line nor command the terminal.
struct Printable {
  std::string_view text;
};

Writer& operator<<(Writer& out, Printable printable);

// A function's own name, without result, scope, template arguments or parameters; "operator" for every operator.
// That is all that a build with only line tables knows of an inlined function.
std::string_view bare_name(std::string_view function);

constexpr std::string_view base_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

}  // namespace omnisan
