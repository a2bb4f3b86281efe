// A name for a bug that is the same in every run, build and checkout.
#pragma once

#include "base/text.h"
#include "finding/finding.h"

namespace omnisan {

// Prints as 16 hexadecimal digits.
struct Fingerprint {
  u64 value = 0;
};

inline Writer& operator<<(Writer& out, Fingerprint fingerprint) { return out.put_digits(fingerprint.value, 16, 16); }

// Users keep these in baselines and suppression files, so the recipe, which docs/reports.md gives, never changes. A
// better one would be written beside it, as "v2".
Fingerprint fingerprint_of(const Finding& finding);

}  // namespace omnisan
