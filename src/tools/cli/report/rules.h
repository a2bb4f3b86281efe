// What each kind of finding means, for those who meet it in a code scanning service.
#pragma once

#include <string_view>

namespace omnisan::findings {

struct Rule {
  std::string_view kind;
  std::string_view meaning;
  std::string_view advice;
};

// A kind that only a later release knows gets a general one.
Rule rule_for(std::string_view kind);

}  // namespace omnisan::findings
