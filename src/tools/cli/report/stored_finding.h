// A finding as JSON, in the form of docs/findings.schema.json. It stays JSON so that members which a newer runtime has
// added pass through.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/text.h"

namespace omnisan::findings {

using Json = nlohmann::json;

// The member, or an empty array or object if the record has left it out.
const Json& array_in(const Json& object, const char* name);
const Json& object_in(const Json& object, const char* name);

// Throws std::runtime_error unless the members that the readers use have their types, so that none has to doubt them.
void check_finding(const Json& finding);

// Of a finding or a place: v2 if it has one, and otherwise v1.
std::string fingerprint_of(const Json& finding);
std::string old_fingerprint_of(const Json& finding);

// "new", "known", "suppressed" or "unconfirmed".
std::string state_of(const Json& finding);

// Of a finding that was stored without one. Nothing if its stacks lack what a run of today would put into it.
std::optional<std::string> derive_fingerprint(const Json& finding);

// Where the record's summary line points, with the caller.
Json place_of(const Json& record);

// Whether it lies in a function such as xmalloc, so that its caller says more.
bool is_in_wrapper(const Json& place);

// "FILE:LINE in FUNCTION", safe for a terminal.
std::string describe_place(const Json& place, bool with_caller = false);

// For anything that the runtime's Writer prints.
template <typename T>
std::string text_of(const T& value) {
  Text text;
  return std::string((text << value).view());
}

}  // namespace omnisan::findings
