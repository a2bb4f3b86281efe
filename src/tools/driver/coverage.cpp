#include "tools/driver/coverage.h"

#include <set>

#include "tools/driver/words.h"

namespace omnisan::driver {

std::vector<std::string> coverage_flags(std::span<const std::string> arguments) {
  std::set<std::string> options;
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('=') + 1);
    const std::string value = argument.substr(name.size());
    if (name == "-fsanitize-coverage-allowlist=") options.insert("-omnisan-coverage-allowlist=" + value);
    if (name == "-fsanitize-coverage-ignorelist=") options.insert("-omnisan-coverage-ignorelist=" + value);
    for (const std::string_view feature : split_at_commas(value)) {
      if (name == "-fsanitize-coverage=") options.insert("-omnisan-coverage=" + std::string(feature));
      if (name == "-fno-sanitize-coverage=") options.erase("-omnisan-coverage=" + std::string(feature));
    }
  }
  if (options.empty()) return {};
  std::vector<std::string> flags = {"--start-no-unused-arguments"};
  for (const std::string& option : options) flags.insert(flags.end(), {"-Xclang", "-mllvm", "-Xclang", option});
  flags.emplace_back("--end-no-unused-arguments");
  return flags;
}

}  // namespace omnisan::driver
