#include "tools/cli/report/collection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "abi/run_folder.h"

namespace omnisan::findings {
namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr size_t kMostProcesses = 20;

// The members that the readers use, wherever they stand, so that none of them has to doubt a type.
void check_types(const Json& object, int depth = 0) {
  using Type = Json::value_t;
  static const std::map<std::string, Type> types = [] {
    std::map<std::string, Type> all;
    for (const char* name : {"kind", "state", "v1", "role", "message", "function", "file", "module", "offset", "text",
                             "name", "address", "program", "host", "type", "pattern", "unconfirmed_by"})
      all[name] = Type::string;
    for (const char* name : {"line", "column", "thread", "count", "pid", "time"}) all[name] = Type::number_unsigned;
    for (const char* name : {"fingerprints", "repeat_of", "suppressed_by", "process", "place"})
      all[name] = Type::object;
    for (const char* name : {"evidence", "frames", "source", "locks", "places", "processes"}) all[name] = Type::array;
    return all;
  }();
  if (!object.is_object() || depth > 8) throw std::runtime_error("a finding does not have the documented shape");
  for (const auto& [name, value] : object.items()) {
    const auto known = types.find(name);
    if (known == types.end()) continue;
    if (value.type() != known->second) throw std::runtime_error(fmt::format("'{}' has the wrong type", name));
    if (value.is_object()) check_types(value, depth + 1);
    if (!value.is_array()) continue;
    for (const Json& item : value) check_types(item, depth + 1);
  }
}

void check_finding(const Json& finding) {
  check_types(finding);
  const std::string fingerprint = fingerprint_of(finding);
  if (!finding.contains("kind") || fingerprint.size() != 16 ||
      fingerprint.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw std::runtime_error("a finding lacks its kind or its fingerprint");
  }
}

// Where the finding's summary line points.
Json place_of(const Json& record) {
  const Json& evidence = array_in(record, "evidence");
  auto piece = std::ranges::find_if(evidence, [](const Json& item) { return !array_in(item, "frames").empty(); });
  if (piece == evidence.end()) piece = evidence.begin();
  Json place = piece != evidence.end() ? object_in(*piece, "place") : Json::object();
  place.erase("source");
  place["fingerprints"] = record.at("fingerprints");
  place["count"] = 1U;
  return place;
}

// Checkouts lie in different folders.
bool is_same_place(const Json& one, const Json& other) {
  return fingerprint_of(one) == fingerprint_of(other) && one.value("line", 0U) == other.value("line", 0U);
}

bool is_suppressed(const Json& finding) { return finding.contains("suppressed_by"); }

// A suppressed finding must not take in a reported one that has its fingerprint.
std::string key_of(const Json& finding) {
  return fingerprint_of(finding) + (is_suppressed(finding) ? finding.at("suppressed_by").dump() : "");
}

bool holds_records(const fs::path& path) { return path.extension() == ".jsonl" || path.extension() == ".unconfirmed"; }

// New findings first, then by kind and place.
Json in_order(const std::map<std::string, Json>& findings) {
  std::multimap<std::string, const Json*> sorted;
  for (const auto& [key, finding] : findings) {
    const Json& places = array_in(finding, "places");
    const Json place = places.empty() ? Json::object() : places.front();
    sorted.emplace(fmt::format("{:d}{:d} {} {} {:10}", is_suppressed(finding), state_of(finding) != "new",
                               finding.value("kind", ""), place.value("file", ""), place.value("line", 0U)),
                   &finding);
  }
  Json all = Json::array();
  for (const auto& [order, finding] : sorted) all.push_back(*finding);
  return all;
}

}  // namespace

const Json& array_in(const Json& object, const char* name) {
  static const Json empty = Json::array();
  return object.contains(name) ? object.at(name) : empty;
}

const Json& object_in(const Json& object, const char* name) {
  static const Json empty = Json::object();
  return object.contains(name) ? object.at(name) : empty;
}

std::string fingerprint_of(const Json& finding) { return object_in(finding, "fingerprints").value("v1", ""); }

std::string state_of(const Json& finding) { return finding.value("state", "new"); }

void Collection::read(const fs::path& path) {
  if (!is_directory(path)) return read_file(path);
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (holds_records(entry.path()) && entry.is_regular_file()) files.insert(entry.path());
  }
  for (const fs::path& file : files) read_file(file);
}

void Collection::read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  std::stringstream text;
  text << file.rdbuf();
  std::string where = path;
  try {
    if (!holds_records(path)) return add_document(Json::parse(text.str()));
    size_t number = 0;
    for (std::string line; std::getline(text, line);) {
      where = fmt::format("{}:{}", path.string(), ++number);
      if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
      // A full disk or a kill can cut a record short, which must not cost the others.
      if (Json record = Json::parse(line, nullptr, false); record.is_discarded()) {
        damaged_records_.push_back(where);
      } else {
        add_document(std::move(record));
      }
    }
  } catch (const Json::exception& error) {
    const char* cause = std::strstr(error.what(), "] ");
    throw std::runtime_error(
        fmt::format("{}: this is no report of omnisan's: {}", where, cause != nullptr ? cause + 2 : error.what()));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", where, error.what()));
  }
}

void Collection::add_document(Json document) {
  const std::string format = document.is_object() ? document.value("format", "") : "";
  if (format != "omnisan-finding" && format != "omnisan-unconfirmed" && format != "omnisan-report")
    throw std::runtime_error("this is no report of omnisan's; give a file that --json wrote, or a findings_dir");
  if (document.at("version") != kVersion) {
    throw std::runtime_error(fmt::format("its format has version {}, and this omnisan reads version {}; upgrade it",
                                         document.at("version").dump(), kVersion));
  }
  if (format != "omnisan-report") return add_record(std::move(document), format == "omnisan-unconfirmed");
  for (const Json& where : array_in(document, "damaged_records")) damaged_records_.push_back(where.get<std::string>());
  for (Json& finding : document.at("findings").get_ref<Json::array_t&>()) {
    check_finding(finding);
    merge(std::move(finding), false);
  }
  for (const Json& race : array_in(document, "unconfirmed")) {
    check_finding(race);
    merge(race, true);
  }
}

void Collection::add_record(Json record, bool is_unconfirmed) {
  check_finding(record);
  if (object_in(record, "suppressed_by").value("file", "") == run_folder::kBaselineSource)
    record.erase("suppressed_by");
  record["count"] = 1U;
  record["places"] = Json::array({place_of(record)});
  record["processes"] = Json::array({object_in(record, "process")});
  if (record.contains("repeat_of")) record["fingerprints"] = record["repeat_of"];
  for (const char* name : {"format", "version", "process", "repeat_of"}) record.erase(name);
  merge(std::move(record), is_unconfirmed);
}

void Collection::merge(Json finding, bool is_unconfirmed) {
  finding["state"] = is_suppressed(finding) ? "suppressed" : is_unconfirmed ? "unconfirmed" : "new";
  const auto [entry, is_first] = (is_unconfirmed ? unconfirmed_ : findings_).try_emplace(key_of(finding), finding);
  if (is_first) return;
  Json& merged = entry->second;
  if (!finding.contains("unconfirmed_by")) merged.erase("unconfirmed_by");
  merged["count"] = merged.value("count", 1U) + finding.value("count", 1U);
  for (const Json& place : array_in(finding, "places")) {
    Json& places = merged["places"];
    const auto same = std::ranges::find_if(places, [&](const Json& other) { return is_same_place(place, other); });
    if (same == places.end()) {
      places.push_back(place);
    } else {
      (*same)["count"] = same->value("count", 1U) + place.value("count", 1U);
    }
  }
  for (const Json& process : array_in(finding, "processes")) {
    Json& processes = merged["processes"];
    if (processes.size() < kMostProcesses && std::ranges::count(processes, process) == 0) processes.push_back(process);
  }
}

void Collection::compare_with(const Collection& baseline) {
  const std::set<std::string> known = baseline.fingerprints();
  for (auto& [key, finding] : findings_) {
    if (!is_suppressed(finding)) finding["state"] = known.contains(fingerprint_of(finding)) ? "known" : "new";
  }
}

std::set<std::string> Collection::fingerprints() const {
  std::set<std::string> all;
  for (const auto& [key, finding] : findings_) {
    if (is_suppressed(finding)) continue;
    all.insert(fingerprint_of(finding));
    for (const Json& place : array_in(finding, "places")) all.insert(fingerprint_of(place));
  }
  all.erase("");
  return all;
}

std::map<std::string, std::vector<Json>> Collection::places() const {
  std::map<std::string, std::vector<Json>> all;
  for (const auto& [key, finding] : findings_) {
    if (is_suppressed(finding)) continue;
    for (const Json& place : array_in(finding, "places")) {
      std::vector<Json>& alike = all[fingerprint_of(place)];
      if (std::ranges::none_of(alike, [&](const Json& other) { return is_same_place(place, other); }))
        alike.push_back(place);
    }
  }
  return all;
}

Json Collection::report() const {
  Json report = {{"format", "omnisan-report"}, {"version", kVersion}, {"omnisan", OMNISAN_VERSION}};
  report["findings"] = in_order(findings_);
  if (!unconfirmed_.empty()) report["unconfirmed"] = in_order(unconfirmed_);
  if (!damaged_records_.empty()) report["damaged_records"] = damaged_records_;
  return report;
}

}  // namespace omnisan::findings
