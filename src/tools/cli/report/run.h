// Runs a command so that every checked process under it records its findings in one folder.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/cli/report/mailboxes.h"
#include "tools/cli/report/publish.h"
#include "tools/cli/report/supervise.h"

namespace omnisan::findings {

struct Run {
  std::vector<std::string> command;
  std::vector<std::string> suppressions;
  std::vector<std::string> hosts;  // patterns for the names of plain programs that load instrumented modules
  bool finds_host = true;          // the command is one too if it is an interpreter, or a script of one
  double linger_seconds = 5;
};

class RunFolder;

// The folder and the mailboxes of one run. A command that starts before the next is made finds them in its environment.
class CheckedRun {
 public:
  CheckedRun(const Run& run, const std::optional<Collection>& baseline);
  ~CheckedRun();
  CheckedRun(const CheckedRun&) = delete;
  CheckedRun& operator=(const CheckedRun&) = delete;

  const std::filesystem::path& folder() const;
  void add_file(const char* name, const std::string& text) const;
  void read_into(Collection& collection) const;

 private:
  std::unique_ptr<RunFolder> folder_;
  Mailboxes mailboxes_;
};

// Publishes what a command has found. Returns the status to exit with.
int conclude(Collection collection, const std::optional<Collection>& baseline, const Request& request,
             const Outcome& outcome);

// Returns the status for `omnisan run` to exit with.
int run_and_publish(const Run& run, const Request& request);

}  // namespace omnisan::findings
