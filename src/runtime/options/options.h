// The settings of OMNISAN_OPTIONS. Two can change after the start: __msan_set_keep_going sets halt_on_error, and
// detect_races goes off when the clocks have no more room.
#pragma once

#include "base/text.h"

namespace omnisan {

struct Options {
  using String = const char*;
  // Off, on, or a small number; or kAuto, which leaves the choice to the check.
  using Level = u8;
  static constexpr Level kAuto = 255;

#define OPTION(type, name, fallback, largest, help) type name = fallback;
#include "options/options.def"
#undef OPTION

  // Applies `name=value` pairs, which colons, commas or white space separate. A value may be quoted. For each pair
  // that is wrong it writes a line to `problems` and changes nothing.
  void parse(std::string_view text, Writer& problems);

  // The same for the options of one of LLVM's sanitizers. Those that have no meaning here are passed over.
  void parse_llvm(std::string_view text, Writer& problems, int depth_of_includes = 0);

  void describe(Writer& out) const;

  // Some source has set it, so its default does not follow abort_on_error.
  bool is_halting_chosen = false;
};

inline constinit Options options;

}  // namespace omnisan
