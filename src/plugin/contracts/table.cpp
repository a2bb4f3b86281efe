#include "plugin/contracts/table.h"

#include <fnmatch.h>

#include "plugin/contracts/parser.h"

namespace omnisan {

std::vector<std::string> ContractTable::add_file(std::string_view name, std::string_view text, Vocabulary& vocabulary,
                                                 Author author) {
  ContractParser parser(text, vocabulary);
  std::vector<std::string> messages;
  const auto complain = [&](usize number, const std::string& cause) {
    messages.push_back(std::string(name) + ":" + std::to_string(number) + ": " + cause);
  };
  parser.version();
  if (!parser.mistake().empty()) {
    complain(parser.line(), parser.mistake());
    return messages;
  }
  File& file = files_.emplace_front();
  while (!parser.at_end()) {
    const usize first_line = parser.line();
    ContractParser::Line line = parser.next();
    if (!parser.mistake().empty()) {
      complain(parser.line(), parser.mistake());
      parser.recover();
      continue;
    }
    if (author == Author::kUser && std::ranges::none_of(line.contract.effects, &Effect::orders))
      line.contract.effects.push_back({.verb = Verb::kMaySynchronize});
    const Contract* contract = &contracts_.emplace_back(std::move(line.contract));
    for (const std::string& function : line.names) {
      if (function.find('*') != std::string::npos) {
        file.by_pattern.emplace_back(function, contract);
      } else if (!file.by_name.emplace(function, contract).second) {
        complain(first_line, "'" + function + "' has a contract in this file already");
      }
    }
  }
  return messages;
}

const Contract* ContractTable::find(const std::string& function) const {
  for (const File& file : files_) {
    if (const auto named = file.by_name.find(function); named != file.by_name.end()) return named->second;
    for (const auto& [pattern, contract] : file.by_pattern) {
      const bool may_match = function.starts_with(std::string_view(pattern).substr(0, pattern.find('*')));
      if (may_match && fnmatch(pattern.c_str(), function.c_str(), 0) == 0) return contract;
    }
  }
  return nullptr;
}

}  // namespace omnisan
