#include "leak/leak.h"

#include "base/containers/hash_map.h"
#include "base/containers/sort.h"
#include "base/log.h"
#include "leak/roots.h"
#include "report/identity/leak_batch.h"
#include "report/reporter.h"

namespace omnisan {
namespace {

Evidence evidence_of(const LeakGroup& group) {
  return {.role = Role::kLeaked,
          .stack = frames_of(group.allocated_at),
          .range = {0, group.bytes},
          .number = group.blocks,
          .indirect = group.indirect};
}

// The direct group comes first.
Finding leak_of_one_owner(std::span<const LeakGroup> groups) {
  constexpr usize kMostGroups = 8;
  Finding finding{.kind = Kind::kLeak};
  finding.add(evidence_of(groups.front()));
  usize blocks = 0;
  usize bytes = 0;
  for (const LeakGroup& group : groups.subspan(1)) {
    if (finding.evidence.size() < kMostGroups) {
      finding.add(evidence_of(group));
    } else {
      blocks += group.blocks;
      bytes += group.bytes;
    }
  }
  if (blocks != 0) finding.add({.role = Role::kMoreLeaked, .range = {0, bytes}, .number = blocks});
  return finding;
}

}  // namespace

Vector<LeakGroup> look_for_leaks(const Thread& self, uptr stack_pointer, std::span<const StackId> excused_stacks) {
  const StoppedThreads others;
  MemoryMap map;
  if (map.mappings().empty()) {
    warn("cannot look for leaks, since /proc/thread-self/maps cannot be read");
    return {};
  }
  map.open_heap_blocks();
  return find_leaks(map, find_roots(map, others, self, stack_pointer), excused_stacks);
}

Vector<StackId> take_suppressed_stacks(std::span<const LeakGroup> groups) {
  Vector<StackId> stacks;
  HashMap<bool> seen;
  for (const LeakGroup& group : groups) {
    if (group.allocated_at == group.owner || std::exchange(seen[u64{group.allocated_at} + 1], true)) continue;
    Finding finding{.kind = Kind::kLeak};
    finding.add(evidence_of(group));
    if (!is_suppressed(finding)) continue;
    report(finding);
    stacks.push_back(group.allocated_at);
  }
  return stacks;
}

usize report_leaks(Vector<LeakGroup> groups) {
  HashMap<usize> totals;
  const auto total_of = [&](const LeakGroup& group) -> usize& { return totals[u64{group.owner} + 1]; };
  for (const LeakGroup& group : groups) total_of(group) += group.bytes;
  const auto rank = [&](const LeakGroup& group) {
    return std::tuple(~total_of(group), group.owner, group.indirect, ~group.bytes, group.allocated_at);
  };
  sort(groups, [&](const LeakGroup& a, const LeakGroup& b) { return rank(a) < rank(b); });

  LeakBatch batch;
  for (const LeakGroup* first = groups.begin(); first != groups.end();) {
    const LeakGroup* end = first + 1;
    while (end != groups.end() && end->indirect) ++end;
    batch.add(leak_of_one_owner({std::exchange(first, end), end}));
  }
  return batch.report_all();
}

}  // namespace omnisan
