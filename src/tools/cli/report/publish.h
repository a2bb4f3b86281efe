// The end of `omnisan run`, and all of `omnisan report`: merges findings, writes the files and prints the table.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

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
};

// Returns true if a finding is new, or may be because its record is damaged.
bool publish(const std::vector<std::string>& inputs, const Request& request, std::FILE* table);

// A suppression file for the findings of a baseline.
std::string baseline_as_suppressions(const std::string& path);

// Throws std::runtime_error with every bad line.
void check_suppression_file(const std::string& path);

void write_file(const std::string& path, const std::string& text);

}  // namespace omnisan::findings
