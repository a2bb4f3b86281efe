// A finding as one line of JSON. docs/reports.md describes the format, to which members may only be added.
#pragma once

#include "report/fingerprint.h"
#include "report/suppression_list.h"

namespace omnisan {

// What the reporter has made of a finding.
struct Verdict {
  Fingerprint fingerprint;
  Fingerprint repeat_of;  // zero unless it is a further place of a reported bug
  const Suppression* suppression = nullptr;
  bool is_unconfirmed = false;  // and so no finding
};

void write_json_record(Writer& out, const Finding& finding, const Verdict& verdict);

// Prints in quotes. Bytes that are not UTF-8 become U+FFFD.
struct JsonString {
  std::string_view text;
};

Writer& operator<<(Writer& out, JsonString string);

}  // namespace omnisan
