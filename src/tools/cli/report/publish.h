// The end of `omnisan run`, and all of `omnisan report`: merges findings, writes the files and prints the table.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/report/collection.h"
#include "tools/cli/report/files.h"

namespace omnisan::findings {

inline constexpr int kFindingStatus = 66;

// Paths are empty where nothing is wanted.
struct Request {
  std::string json;
  std::string sarif;
  std::string html;
  std::string new_suppressions;
  std::string baseline;
  std::string source_root = ".";
  std::vector<std::string> only;  // the starts of fingerprints
  std::vector<std::string> list_unused_of;
  bool needs_checks = false;  // a run that checked nothing fails

  std::vector<std::string> outputs() const;
};

// Throws if an output cannot be written. A mistake in a path should show before a long run, not after it.
void check_request(const Request& request);

std::optional<Collection> read_baseline(const Request& request);

// Both return true if the run fails: a finding is new, or may be because it was lost.
bool publish(const std::vector<std::string>& inputs, const Request& request, std::FILE* table);
bool publish(Collection collection, const std::optional<Collection>& baseline, const Request& request,
             std::FILE* table);

// A suppression file for the findings of a baseline.
std::string as_suppressions(const Collection& baseline);

// Throws std::runtime_error with every bad line.
void check_suppression_file(const std::string& path);

}  // namespace omnisan::findings
