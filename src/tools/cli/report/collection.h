// The findings of many processes and runs, merged by their fingerprints.
//
// Each fingerprint is judged against a baseline by itself. Only then are those that the runtime saw to be one bug put
// together, so a new use of a known bug's memory is new.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/cli/report/stored_finding.h"

namespace omnisan::findings {

// What keeps "no findings" from meaning that all is well.
struct Gaps {
  bool is_anything_checked = false;
  u64 unchecked_runs = 0;
  u64 unfinished_runs = 0;  // left processes behind
  u64 failed_commands = 0;
  u64 lost_findings = 0;
  std::vector<std::string> damaged_records;
};

class Collection {
 public:
  static bool is_document(const Json& json);

  // A record or a report. Throws std::runtime_error if it is neither.
  void add_document(Json document);

  // Marks each finding that `baseline` has as known, and the others as new.
  void compare_with(const Collection& baseline);

  // Those that make a finding known, if this is the baseline. They are v1 where nothing finer was stored.
  std::set<std::string> fingerprints() const;

  // The places of the findings that are not suppressed, by their fingerprints.
  std::map<std::string, std::vector<Json>> places() const;

  // The stored form: new findings first, then by kind and place.
  Json report() const;

  Gaps gaps;

 private:
  void add_record(Json record, bool is_unconfirmed);
  void add_merged(Json finding, bool is_unconfirmed);
  void add(Json finding, bool is_unconfirmed);
  void tie(const std::string& one, const std::string& other);
  std::string bug_of(std::string name) const;
  Json list(bool of_unconfirmed) const;

  struct Entry {
    Json finding;  // with one fingerprint
    bool is_unconfirmed;

    bool can_fail() const { return !is_unconfirmed && !finding.contains("suppressed_by"); }
  };

  std::vector<Entry> entries_;  // in the order of reading
  std::map<std::string, size_t> index_by_key_;
  std::map<std::string, std::string> tied_to_;  // a forest of fingerprints, with a tree for each bug
  std::map<std::string, std::string> latest_of_old_fingerprint_;
};

}  // namespace omnisan::findings
