// What the parts of a report's text share.
#pragma once

#include "base/log.h"
#include "report/names.h"
#include "report/startup.h"

namespace omnisan {

// The escape sequences of a terminal, or nothing where the log takes none.
struct Colors {
  static Colors of_log() {
    const std::string_view wish = options.color;
    const bool wanted = wish == "always" || (wish == "auto" && surroundings.terminal_takes_color && log_is_terminal());
    return wanted ? Colors{"\033[1;31m", "\033[1m", "\033[36m", "\033[2m", "\033[0m"} : Colors{};
  }

  std::string_view error;
  std::string_view heading;
  std::string_view source;
  std::string_view faint;
  std::string_view plain;
};

// A name from the program's source, folded unless the user wants it whole.
struct SourceName {
  std::string_view name;
};

inline Writer& operator<<(Writer& out, SourceName source) {
  if (!options.fold_names) return out << Printable{source.name};
  Text folded;
  return out << Printable{(folded << Folded{source.name}).view()};
}

}  // namespace omnisan
