#include "address/double_definitions.h"

#include "address/describe.h"
#include "address/globals.h"
#include "base/containers/hash_map.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

struct Definitions {
  GuardedGlobal used;
  GuardedGlobal displaced;
};

// A variable whose name the loader has bound to another one. That the other is a guarded global too tells it from
// the copy that the linker makes in a program, and from a weak definition.
Vector<Definitions> find_double_definitions() {
  HashMap<Vector<GuardedGlobal>> displaced_by;
  for_each_global([&](const GuardedGlobal& global) {
    if (global.symbol != 0 && global.symbol != global.range().begin) displaced_by[global.symbol].push_back(global);
  });
  Vector<Definitions> found;
  if (displaced_by.size() == 0) return found;
  for_each_global([&](const GuardedGlobal& used) {
    const Vector<GuardedGlobal>* others = used.symbol != 0 ? displaced_by.find(used.range().begin) : nullptr;
    if (others == nullptr) return;
    for (const GuardedGlobal& displaced : *others) found.push_back({used, displaced});
  });
  return found;
}

// kNone if the option lets it pass. Plain data of one size works as one variable, and some programs count on that to
// replace a library's default.
Remark fault_of(const Definitions& both) {
  if (both.used.size != both.displaced.size) return Remark::kDefinedWithTwoSizes;
  if (options.detect_odr_violation == 1) return Remark::kNone;
  if ((both.displaced.flags & kIsConstructed) != 0 && (both.used.flags & kIsConstructed) != 0)
    return Remark::kConstructedTwice;
  return options.detect_odr_violation == 2 ? Remark::kDefinedTwice : Remark::kNone;
}

}  // namespace

void check_double_definitions(Thread& thread, Caller caller) {
  if (options.detect_odr_violation == 0 || !options.detect_address_errors) return;
  for (const Definitions& both : find_double_definitions()) {
    const Remark fault = fault_of(both);
    if (fault == Remark::kNone || !is_first_occurrence(Kind::kOdrViolation, both.displaced.storage)) continue;
    Finding finding{.kind = Kind::kOdrViolation, .address = both.used.range().begin};
    finding.add({.role = Role::kRemark, .stack = thread.full_stack(caller), .remark = fault});
    for (const GuardedGlobal& global : {both.used, both.displaced})
      finding.add(evidence_of_global(global)).range = {finding.address, finding.address + global.size};
    submit(finding);
  }
}

}  // namespace omnisan
