#include "report/fingerprint.h"

#include "abi/fnv.h"
#include "report/location.h"
#include "report/names.h"

namespace omnisan {
namespace {

u64 hash_of_place(std::string_view prefix, const Evidence& piece) {
  Text text;
  visit_key_frame(piece.stack, [&](const SourceFrame& frame) {
    text << prefix << bare_name(frame.function) << '@' << base_name(frame.line != 0 ? frame.file : frame.module);
  });
  return text.view().empty() ? 0 : fnv1a(text.view());
}

u64 hash_of_variable(const Evidence& piece) {
  Text text;
  text << "variable " << bare_name(piece.name != nullptr ? piece.name : "");
  return fnv1a(text.view());
}

u64 part_of(const Finding& finding, const Evidence& piece) {
  // The same two lines may race on many objects.
  const bool source_matters = finding.kind != Kind::kDataRace;
  switch (piece.role) {
    case Role::kAccess:
    case Role::kEarlierAccess:
    case Role::kLockOrdered:
    case Role::kLockAwaited: return hash_of_place("at ", piece);
    case Role::kHeapBlock:
    case Role::kHeapOrigin: return source_matters ? hash_of_place("from ", piece) : 0;
    case Role::kLocalVariable:
    case Role::kGlobalVariable:
    case Role::kVariableOrigin: return source_matters ? hash_of_variable(piece) : 0;
    // A cycle may be found from any of its locks.
    case Role::kLockTaken: return 0;
    default: return &piece == finding.evidence.begin() ? hash_of_place("at ", piece) : 0;
  }
}

}  // namespace

Fingerprint fingerprint_of(const Finding& finding) {
  // A sum, because the sides of a race or a cycle come in any order.
  u64 sum = fnv1a(name_of(finding.kind));
  for (const Evidence& piece : finding.evidence) sum += part_of(finding, piece);
  return {sum};
}

}  // namespace omnisan
