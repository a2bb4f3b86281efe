// Names for a bug that are the same in every run, build and checkout.
#pragma once

#include "base/text.h"
#include "finding/finding.h"
#include "report/identity/recipe.h"

namespace omnisan {

// Prints as 16 hexadecimal digits.
struct Fingerprint {
  u64 value = 0;
};

inline Writer& operator<<(Writer& out, Fingerprint fingerprint) { return out.put_digits(fingerprint.value, 16, 16); }

struct Fingerprints {
  Fingerprint v1;  // too coarse, but older baselines and suppression files hold it
  Fingerprint v2;
};

Identity identity_of(const Finding& finding);

Fingerprints fingerprints_of(const Finding& finding);

}  // namespace omnisan
