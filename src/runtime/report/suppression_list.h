// The entries of suppression files, which are lines of the form TYPE:PATTERN.
#pragma once

#include "base/text.h"
#include "finding/finding.h"

namespace omnisan {

// What an entry's pattern is compared with.
enum class Scope : u8 {
  kAnywhere,         // the function, file and module of every frame, and the names of variables
  kRace,             // as in TSan: the accesses, the threads' creation, and a global's name
  kTopFrame,         // the innermost frame of each access
  kCallingModule,    // the module of that frame
  kLibraryFunction,  // the name of the library function that made the access
  kViaFunction,      // the functions that led to such a library function
  kViaModule,        // their modules
  kVariable,         // the name of a global variable
  kFailedCheck,      // as in UBSan: the innermost frame, if the entry's type names the check that has failed there
  kDynamicType,      // the mangled type of an object that has failed the check `vptr`
  kFingerprint,
};

struct Suppression {
  bool covers(Kind kind) const { return (kinds >> static_cast<unsigned>(kind) & 1) != 0; }

  std::string_view type;
  std::string_view pattern;
  std::string_view file;
  u32 line;
  u64 kinds;  // a bit for each
  Scope scope;
  u64 uses = 0;
};

// Adds the entries of `text`, which was read from `file`. For each bad line it writes "FILE:LINE: CAUSE" to `problems`.
void parse_suppressions(std::string_view text, std::string_view file, Vector<Suppression>& entries, Writer& problems);

// Whether `pattern` occurs in `text`. A '*' stands for any letters; a leading '^' and a final '$' for the text's ends.
bool matches_pattern(std::string_view pattern, std::string_view text);

}  // namespace omnisan
