#include "report/identity/told_bugs.h"

#include "report/location.h"

namespace omnisan {
namespace {

// An unconfirmed race must not stand in for a confirmed one, even where it is reported.
u64 key_within_kind(const Finding& finding, u64 key) {
  return hash_mix(key, 2 * static_cast<u64>(finding.kind) + (finding.unconfirmed_by != nullptr ? 1 : 0)) | 1;
}

// One race or one early free shows wherever the memory is touched. But a block may well be overrun, or left partly
// unset, by two different mistakes, so those count as one only within a function.
u64 subject_of(const Finding& finding) {
  if (finding.kind == Kind::kDataRace || finding.kind == Kind::kUseAfterFree) return finding.subject;
  return hash_mix(finding.subject, location_of(finding.evidence[0].stack).function);
}

u64 call_path_of(const Finding& finding) {
  const Stack& stack = finding.evidence[0].stack;
  u64 path = location_of(stack).line;
  for (usize index = 1; index < stack.size(); ++index) path = hash_mix(stack[index], path);
  return path;
}

// Findings that share any of these are shown as one bug. Each keeps its own fingerprint, by which it is judged.
Vector<u64> ties_of(const Finding& finding, const Identity& identity) {
  Vector<u64> ties;
  ties.push_back(hash_mix(identity.fingerprint, identity.own_lines));  // from another line of the same caller
  ties.push_back(identity.all_lines);                                  // in another instance of a template
  if (finding.subject != 0) ties.push_back(subject_of(finding));
  // A field that its constructor forgets is unset in objects from many places, which then meet in one use. And a
  // line that uses a deleted object goes on to the blocks that it owned.
  if (finding.kind == Kind::kUninitialized || finding.kind == Kind::kUseAfterFree)
    ties.push_back(call_path_of(finding));
  if (finding.kind == Kind::kUndefinedBehavior) ties.push_back(location_of(finding.evidence[0].stack).line);
  return ties;
}

}  // namespace

bool ToldBugs::add_place(const Finding& finding, const Identity& identity, u64 treatment) {
  const u64 place = hash_mix(hash_mix(identity.fingerprint, identity.all_lines), treatment);
  return !std::exchange(places_[key_within_kind(finding, place)], true);
}

const ToldBugs::Bug& ToldBugs::add_to_bug(const Finding& finding, const Identity& identity, Fingerprints fingerprints) {
  const Vector<u64> ties = ties_of(finding, identity);
  usize number = 0;
  for (const u64 tie : ties) {
    if (number == 0) number = bug_by_tie_[key_within_kind(finding, tie)];
  }
  if (number == 0) {
    bugs_.push_back({fingerprints});
    number = bugs_.size();
  }
  for (const u64 tie : ties) {
    if (usize& tied = bug_by_tie_[key_within_kind(finding, tie)]; tied == 0) tied = number;
  }
  ++bugs_[number - 1].places;
  return bugs_[number - 1];
}

}  // namespace omnisan
