// Fills in the frames of a report that was made where the debug information was missing.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "symbolize/symbolizer.h"

namespace omnisan::cli {

class LogFiller {
 public:
  explicit LogFiller(Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  // Prefers `binary` for a module with its build id, or with its file name where the report has no build id.
  void offer(const std::string& path, Binary& binary) { offered_.emplace_back(path, &binary); }

  // Takes the report's lines in order. Returns what stands for `line`: whole lines, more than one for inlined calls.
  std::string fill(std::string_view line);

 private:
  struct FrameLine;

  std::string fill_frame(const FrameLine& line);
  std::optional<std::string> fill_summary(std::string_view line);
  Binary* find_binary(const std::string& module, std::string_view build_id);
  Binary* open_binary(const std::string& module, Bytes build_id);

  Symbolizer& symbolizer_;
  std::vector<std::pair<std::string, Binary*>> offered_;
  std::map<std::pair<std::string, std::string>, Binary*> by_module_and_build_id_;
  std::map<std::string, Binary*, std::less<>> latest_by_module_;  // a summary has no build id
  u64 added_frames_ = 0;                                          // in the current stack
};

}  // namespace omnisan::cli
