// The findings of many processes and runs, merged by their fingerprints.
//
// They stay JSON, in the form of docs/reports.md, so that members which a newer runtime has added pass through.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

namespace omnisan::findings {

using Json = nlohmann::json;

class Collection {
 public:
  // A report, a file of records, or a folder of the latter. Throws std::runtime_error if it is none of them.
  void read(const std::filesystem::path& path);

  // Marks each finding that `baseline` has as known, and the others as new.
  void compare_with(const Collection& baseline);

  // Of every place of every finding that is not suppressed.
  std::set<std::string> fingerprints() const;

  // Those places, by their own fingerprints.
  std::map<std::string, std::vector<Json>> places() const;

  // The stored form: new findings first, then by kind and place.
  Json report() const;

 private:
  void read_file(const std::filesystem::path& path);
  void add_document(Json document);
  void add_record(Json record, bool is_unconfirmed);
  void merge(Json finding, bool is_unconfirmed);

  std::map<std::string, Json> findings_;
  std::map<std::string, Json> unconfirmed_;  // races that a prebuilt library may have ordered
  std::vector<std::string> damaged_records_;
};

// The member, or an empty array or object if the record has left it out.
const Json& array_in(const Json& object, const char* name);
const Json& object_in(const Json& object, const char* name);

// The finding's "v1" fingerprint.
std::string fingerprint_of(const Json& finding);

// "new", "known", "suppressed" or "unconfirmed".
std::string state_of(const Json& finding);

}  // namespace omnisan::findings
