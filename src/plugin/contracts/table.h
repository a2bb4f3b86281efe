// Reads files of contracts, and finds the contract of a function by its name.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>

#include "plugin/contracts/contract.h"

namespace omnisan {

class ContractTable {
 public:
  // Where a contract says nothing of order, ours mean that there is none, and a user's that it is unknown.
  enum class Author : u8 { kOmnisan, kUser };

  // Returns a message for each bad line, as "FILE:LINE: CAUSE".
  std::vector<std::string> add_file(std::string_view name, std::string_view text, Vocabulary& vocabulary,
                                    Author author = Author::kOmnisan);

  // A later file goes before an earlier one. Within a file a whole name goes before the patterns, and those go in
  // their order. Null if there is none.
  const Contract* find(const std::string& function) const;

 private:
  struct File {
    std::unordered_map<std::string, const Contract*> by_name;
    std::vector<std::pair<std::string, const Contract*>> by_pattern;
  };

  std::deque<Contract> contracts_;
  std::deque<File> files_;
};

}  // namespace omnisan
