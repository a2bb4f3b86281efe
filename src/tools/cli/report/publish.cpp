#include "tools/cli/report/publish.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "report/names.h"
#include "report/suppression_list.h"
#include "tools/cli/report/collection.h"
#include "tools/cli/report/sarif.h"
#include "tools/toolchain/installation.h"

namespace omnisan::findings {
namespace {

std::string read_text(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path))
    throw std::runtime_error(fmt::format("cannot read {}: {}", path, std::strerror(file ? EISDIR : errno)));
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

// For anything that the runtime's Writer prints.
template <typename T>
std::string text_of(const T& value) {
  Text text;
  return std::string((text << value).view());
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

std::string describe_place(const Json& place) {
  std::string text = place.contains("line")
                         ? fmt::format("{}:{}", base_name(place.value("file", "")), place.value("line", 0U))
                         : std::string(base_name(place.value("module", "")));
  if (place.contains("function")) text += " in " + text_of(Folded{place.value("function", "")});
  return text_of(Printable{text});
}

void keep_only(Json& findings, const std::vector<std::string>& starts) {
  Json kept = Json::array();
  for (const std::string& start : starts) {
    bool found = false;
    for (const Json& finding : findings) {
      if (!fingerprint_of(finding).starts_with(start)) continue;
      found = true;
      if (std::ranges::count(kept, finding) == 0) kept.push_back(finding);
    }
    if (!found) throw std::runtime_error(fmt::format("no finding has a fingerprint that starts with '{}'", start));
  }
  findings = std::move(kept);
}

// The page is page.html, with each {{NAME}} replaced by that file or by the report.
std::string to_html(const Json& report) {
  const std::filesystem::path parts = Installation::of_this_program().share_dir() / "report";
  std::string data;
  // No name may end the script element that holds it.
  for (const char letter : dump(report, -1)) data += letter == '<' ? "\\u003c" : std::string(1, letter);
  std::string page = read_text(parts / "page.html");
  for (const std::string name : {"page.css", "page.js", "report"})
    page.replace(page.find("{{" + name + "}}"), name.size() + 4, name == "report" ? data : read_text(parts / name));
  return page;
}

std::string to_suppressions(const Json& report) {
  std::string text;
  std::set<std::string> written;
  for (const Json& finding : report.at("findings")) {
    if (state_of(finding) != "new") continue;
    for (const Json& place : array_in(finding, "places")) {
      const std::string fingerprint = text_of(Printable{fingerprint_of(place)});
      if (!written.insert(fingerprint).second) continue;
      text += fmt::format("# {} at {}\nfingerprint:{}\n", text_of(Printable{finding.value("kind", "")}),
                          describe_place(place), fingerprint);
    }
  }
  return text;
}

Vector<Suppression> read_suppressions(const std::string& path) {
  Vector<Suppression> entries;
  Text problems;
  parse_suppressions(read_text(path), path, entries, problems);
  if (!problems.view().empty()) throw std::runtime_error(std::string(trim(problems.view())));
  return entries;
}

// By their text, since the file may have had another path where the findings were made.
void print_unused(std::FILE* out, const Json& report, const std::string& path) {
  std::set<std::string> used;
  for (const char* list : {"findings", "unconfirmed"}) {
    for (const Json& finding : array_in(report, list)) {
      const Json& entry = object_in(finding, "suppressed_by");
      used.insert(entry.value("type", "") + ":" + entry.value("pattern", ""));
    }
  }
  for (const Suppression& entry : read_suppressions(path)) {
    const std::string text = fmt::format("{}:{}", entry.type, entry.pattern);
    if (!used.contains(text)) fmt::print(out, "{}:{}: unused suppression {}\n", path, entry.line, text);
  }
}

// Returns the number of new findings.
size_t print_table(std::FILE* out, const Json& report, bool has_baseline) {
  std::map<std::string, size_t> counts;
  for (const Json& race : array_in(report, "unconfirmed")) ++counts[state_of(race)];
  for (const Json& finding : report.at("findings")) {
    const size_t number = counts[state_of(finding)]++;
    if (state_of(finding) != "new") continue;
    constexpr std::string_view kRow = "{:16}  {:26}  {:>5}  {}\n";
    if (number == 0) fmt::print(out, kRow, "FINGERPRINT", "KIND", "TIMES", "WHERE");
    std::string fingerprint = fingerprint_of(finding);
    std::string kind = text_of(Printable{finding.value("kind", "")});
    for (const Json& place : array_in(finding, "places")) {
      fmt::print(out, kRow, std::exchange(fingerprint, ""), std::exchange(kind, ""), place.value("count", 1U),
                 describe_place(place));
    }
  }
  const size_t fresh = counts["new"];
  fmt::print(out, "omnisan: {} {}finding{}", fresh == 0 ? "no" : std::to_string(fresh), has_baseline ? "new " : "",
             fresh == 1 ? "" : "s");
  if (counts["known"] != 0) fmt::print(out, ", {} known from the baseline", counts["known"]);
  if (counts["suppressed"] != 0) fmt::print(out, ", {} suppressed", counts["suppressed"]);
  if (const size_t races = counts["unconfirmed"]; races != 0)
    fmt::print(out, ", {} unconfirmed race{}", races, races == 1 ? "" : "s");
  fmt::print(out, "\n");
  return fresh;
}

// A second bug of one kind in one function can have the fingerprint of the first. But so can the first, seen from
// another line, and therefore this does not fail the run.
void print_spread(std::FILE* out, const Collection& present, const Collection& baseline) {
  const auto known = baseline.places();
  for (const auto& [fingerprint, places] : present.places()) {
    const auto before = known.find(fingerprint);
    if (before == known.end() || places.size() <= before->second.size()) continue;
    fmt::print(out, "omnisan: {} is known at {} but now shows at {} lines; look for a new bug among them:\n",
               text_of(Printable{fingerprint}), before->second.size(), places.size());
    for (const Json& place : places) fmt::print(out, "  {}\n", describe_place(place));
  }
}

Collection read_all(const std::vector<std::string>& inputs) {
  Collection collection;
  for (const std::string& input : inputs) collection.read(input);
  return collection;
}

}  // namespace

bool publish(const std::vector<std::string>& inputs, const Request& request, std::FILE* table) {
  Collection collection = read_all(inputs);
  const bool has_baseline = !request.baseline.empty();
  if (has_baseline) {
    const Collection baseline = read_all({request.baseline});
    collection.compare_with(baseline);
    print_spread(table, collection, baseline);
  }
  Json report = collection.report();
  for (const std::string& path : request.list_unused_of) print_unused(table, report, path);
  if (!request.only.empty()) keep_only(report["findings"], request.only);

  const size_t new_findings = print_table(table, report, has_baseline);
  for (const Json& where : array_in(report, "damaged_records"))
    fmt::print(table, "omnisan: the record at {} is cut short; it counts as a finding\n", dump(where, -1));

  if (!request.json.empty()) write_file(request.json, dump(report, 1) + '\n');
  if (!request.sarif.empty())
    write_file(request.sarif, dump(to_sarif(report, request.source_root, has_baseline), 1) + '\n');
  if (!request.html.empty()) write_file(request.html, to_html(report));
  if (!request.new_suppressions.empty()) write_file(request.new_suppressions, to_suppressions(report));
  return new_findings != 0 || report.contains("damaged_records");
}

std::string baseline_as_suppressions(const std::string& path) {
  std::string text;
  for (const std::string& fingerprint : read_all({path}).fingerprints())
    text += fmt::format("fingerprint:{}\n", text_of(Printable{fingerprint}));
  return text;
}

void check_suppression_file(const std::string& path) { read_suppressions(path); }

void write_file(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush))
    throw std::runtime_error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

}  // namespace omnisan::findings
