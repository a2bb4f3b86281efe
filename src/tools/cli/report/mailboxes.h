// The side of `omnisan run` of abi/mailbox.h.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "tools/cli/report/collection.h"

namespace omnisan::findings {

// Neither kind of shared memory reaches everyone, so there are two. A file needs the folder to be seen when a process
// starts, and a System V segment needs the same user and namespace.
class Mailboxes {
 public:
  // Sets the variable that names the segment.
  explicit Mailboxes(const std::filesystem::path& run_folder);
  ~Mailboxes();
  Mailboxes(const Mailboxes&) = delete;
  Mailboxes& operator=(const Mailboxes&) = delete;

  void read_into(Collection& collection) const;

 private:
  std::vector<std::span<char>> mappings_;
};

}  // namespace omnisan::findings
