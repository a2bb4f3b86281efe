#include "report/identity/leak_batch.h"

#include "report/fingerprint.h"
#include "report/reporter.h"
#include "report/suppressions.h"

namespace omnisan {
namespace {

void add_figures(Evidence& total, const Evidence& piece) {
  total.range.end += piece.range.size();
  total.number += piece.number;
}

void absorb(Finding& total, const Finding& leak) {
  add_figures(total.evidence[0], leak.evidence[0]);
  for (const Evidence& piece : std::span(leak.evidence).subspan(1)) {
    if (piece.role != Role::kLeaked && piece.role != Role::kMoreLeaked) continue;
    Evidence* rest = std::ranges::find(total.evidence, Role::kMoreLeaked, &Evidence::role);
    add_figures(rest != total.evidence.end() ? *rest : total.add({.role = Role::kMoreLeaked}), piece);
  }
}

}  // namespace

void LeakBatch::add(Finding leak) {
  const Identity identity = identity_of(leak);
  // An entry may match a frame far out, and so only some of the paths.
  const bool suppressed = is_suppressed(leak);
  const u64 treatment = suppressed ? address_of(find_suppression(leak)) + 1 : 0;
  usize& number = entry_by_place_[hash_mix(hash_mix(identity.fingerprint, identity.all_lines), treatment) | 1];
  if (number == 0) {
    entries_.push_back({std::move(leak), suppressed});
    number = entries_.size();
  } else {
    absorb(entries_[number - 1].leak, leak);
    entries_[number - 1].has_other_paths = true;
  }
}

usize LeakBatch::report_all() const {
  for (Entry entry : entries_) {
    if (entry.has_other_paths)
      entry.leak.add({.role = Role::kRemark, .name = "The figures include other call paths to the same lines"});
    report(entry.leak);
  }
  return std::ranges::count(entries_, false, &Entry::is_suppressed);
}

}  // namespace omnisan
