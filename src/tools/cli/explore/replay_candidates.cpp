#include "tools/cli/explore/replay_candidates.h"

#include <algorithm>
#include <span>

namespace omnisan::exploration {
namespace {

constexpr u64 kLeastLimit = 50'000;
constexpr size_t kMostSingles = 3;

std::span<const Hold> first_few(const std::vector<Hold>& holds) {
  return std::span(holds).first(std::min(holds.size(), kMostSingles));
}

// A replay has no other holds to make room for, and may run on a slower machine or under a debugger.
std::vector<Hold> with_patience(std::vector<Hold> holds) {
  for (Hold& hold : holds) {
    if (!hold.until.empty()) hold.limit = std::max(2 * hold.limit, holds.size() <= kMostSingles ? kLeastLimit : 0);
  }
  return holds;
}

// In this order, a hold that ended another in the run does so in a replay too.
std::vector<Hold> latest_first(const Journal& journal) {
  std::vector<Hold> holds = journal.holds_with(Mark::kHeld);
  std::ranges::reverse(holds);
  return holds;
}

std::vector<Hold> handovers_of(const Journal& journal, u64 duration) {
  constexpr u64 kLongestLimit = 2'000'000;
  std::vector<Hold> holds = journal.holds_with(Mark::kHandedOver);
  for (Hold& hold : holds) {
    hold.aim_at(hold.from);
    hold.limit = std::clamp(2 * duration, kLeastLimit, kLongestLimit);
  }
  return holds;
}

}  // namespace

std::vector<Hold> all_holds_of(const Journal& journal) { return with_patience(latest_first(journal)); }

std::vector<std::vector<Hold>> replay_candidates(const Journal& journal, u64 duration) {
  const std::vector<Hold> all = latest_first(journal);
  if (all.empty()) return {};
  std::vector<Hold> blamed = journal.holds_with(Mark::kBlamed);
  if (blamed.empty()) blamed = {all.front()};
  std::vector<std::vector<Hold>> candidates = {with_patience(blamed)};
  // What mattered may be an order that the holds only happened to bring about.
  const std::vector<Hold> handovers = handovers_of(journal, duration);
  for (const Hold& hold : first_few(handovers)) candidates.push_back({hold});
  // Or only that the thread was late, and not the step that it waited for.
  for (Hold hold : first_few(blamed)) {
    hold.until.clear();
    hold.limit = std::max(hold.limit, kLeastLimit);
    candidates.push_back({hold});
  }
  const std::vector<Hold> whole_run = with_patience(all);
  if (all != blamed) candidates.push_back(whole_run);
  // The place of a handover may be reached only under the run's holds.
  for (const Hold& hold : first_few(handovers)) {
    std::vector<Hold>& both = candidates.emplace_back(whole_run);
    both.insert(both.begin(), hold);
  }
  return candidates;
}

}  // namespace omnisan::exploration
