// A finding as one line of JSON. docs/reports.md describes the format, to which members may only be added.
#pragma once

#include <optional>

#include "report/fingerprint.h"
#include "report/suppression_list.h"

namespace omnisan {

// What the reporter has made of a finding.
struct Verdict {
  Fingerprints fingerprints;
  std::optional<Fingerprints> repeat_of;  // the reported bug of which it is a further place
  const Suppression* suppression = nullptr;
  bool is_unconfirmed = false;  // and so no finding
};

void write_json_record(Writer& out, const Finding& finding, const Verdict& verdict);

std::string_view name_of(Role role);

// Prints in quotes. Bytes that are not UTF-8 become U+FFFD.
struct JsonString {
  std::string_view text;
};

Writer& operator<<(Writer& out, JsonString string);

}  // namespace omnisan
