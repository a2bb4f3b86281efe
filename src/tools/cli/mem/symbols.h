// Names for the frames of a snapshot, read from the modules' files.
#pragma once

#include <memory>
#include <unordered_map>

#include "tools/cli/mem/snapshot.h"

namespace omnisan::mem {

// What is not known is empty or zero.
struct SourceLine {
  std::string function;
  std::string file;
  u32 line = 0;
  bool inlined = false;  // into the next line
  std::string module;
  uptr offset = 0;

  // The function without its parameters and template arguments, or else the module and the offset.
  std::string short_name() const;
  // The function as reports show it, which still tells overloads and instances apart; or else as above.
  std::string folded_name() const;
  // True for the C and C++ libraries, which say less about a call site than their callers do.
  bool is_library_code() const;
};

class Symbols {
 public:
  // Later snapshots of the same process may take the place of `snapshot`, which must outlive this object.
  explicit Symbols(const Snapshot& snapshot);
  ~Symbols();

  // At least one line, innermost first. They last as long as this object.
  const std::vector<SourceLine>& lines_of(u64 frame);
  std::vector<const SourceLine*> lines_of(const Site& site);

  // The modules met so far whose files are missing or are no longer the ones that the process loaded.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  class Files;

  const Snapshot& snapshot_;
  std::unique_ptr<Files> files_;
  std::unordered_map<u64, std::vector<SourceLine>> lines_;
  std::vector<std::string> notes_;
};

}  // namespace omnisan::mem
