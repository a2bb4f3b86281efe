#include "tools/cli/explore/suspects.h"

#include <algorithm>
#include <array>
#include <random>

namespace omnisan::exploration {
namespace {

constexpr u32 kMostFailedHolds = 2;
constexpr u32 kMostMissedRuns = 3;

// The reasons take turns, so that none is starved: one with weight 4 gets a quarter of the turns of one with weight 1.
constexpr std::array<u64, static_cast<size_t>(Mark::kPutOff)> kWeights = {1, 1, 1, 1, 2, 4, 2, 4};

}  // namespace

Hold Suspects::Suspect::next_hold() const {
  constexpr u64 kGapsPerLimit = 3;
  constexpr u64 kShortestLimit = 5000;
  Hold hold = seen;
  hold.limit = (kGapsPerLimit * seen.limit + kShortestLimit) << 2 * failed_holds;
  // Earlier for each run that did not come so far.
  hold.aim_at(missed_runs == 0 ? seen.from : missed_runs == 1 ? seen.from / 2 : 1);
  return hold;
}

size_t Suspects::add_from(const Journal& journal, u64 longest_gap) {
  const size_t before = size();
  for (auto [mark, hold] : journal.entries()) {
    if (!is_suspect(mark)) continue;
    hold.limit = std::min(hold.limit, longest_gap);
    Suspect& suspect = by_name_.try_emplace(hold.name(), Suspect{hold, mark}).first->second;
    suspect.reason = std::min(suspect.reason, mark);
    if (hold.limit < suspect.seen.limit) suspect.seen = hold;
  }
  return size() - before;
}

std::vector<const Suspects::Suspect*> Suspects::ranked(State state) const {
  std::multimap<std::pair<u32, u64>, const Suspect*> by_cost;
  for (const auto& [name, suspect] : by_name_) {
    if (suspect.state == state)
      by_cost.emplace(std::pair(suspect.failed_holds + suspect.missed_runs, suspect.seen.limit), &suspect);
  }
  std::array<u64, kWeights.size()> turns{};
  // One that had to make way for others goes before them next time.
  std::multimap<std::tuple<i64, u64, Mark>, const Suspect*> by_turn;
  for (const auto& [cost, suspect] : by_cost) {
    const auto reason = static_cast<size_t>(suspect->reason);
    by_turn.emplace(
        std::tuple(i64{cost.first} - suspect->put_off_runs, turns.at(reason) += kWeights.at(reason), suspect->reason),
        suspect);
  }
  std::vector<const Suspect*> all;
  all.reserve(by_turn.size());
  for (const auto& [turn, suspect] : by_turn) all.push_back(suspect);
  return all;
}

std::vector<Hold> Suspects::plan(u64 budget) {
  std::vector<Hold> holds;
  u64 booked = 0;
  const std::vector<const Suspect*> open = ranked(State::kOpen);
  // One long hold beside a thread that polls can use up a whole run, so those wait while many short ones are open.
  constexpr u64 kLongLimit = 2'000'000;
  constexpr std::ptrdiff_t kManyShort = 16;
  const auto is_short = [](const Suspect* suspect) { return suspect->next_hold().limit <= kLongLimit; };
  const bool takes_only_short = std::ranges::count_if(open, is_short) >= kManyShort;
  for (const Suspect* suspect : open) {
    if (takes_only_short && !is_short(suspect)) continue;
    if (booked >= overbooking_ * budget) break;
    Hold hold = suspect->next_hold();
    // The least gap that was seen may be a rare one, so a few suspects get a fair share of the budget all the same.
    constexpr u64 kLeastShares = 32;
    hold.limit =
        std::clamp(hold.limit, std::min(budget / std::max<u64>(open.size(), kLeastShares), kLongLimit / 8), 2 * budget);
    booked += hold.limit;
    by_name_.at(hold.name()).state = State::kPlanned;
    holds.push_back(std::move(hold));
  }
  return holds;
}

std::vector<Hold> Suspects::revisits(u64 seed) const {
  constexpr size_t kMostRevisits = 32;
  std::mt19937_64 random(seed);
  std::vector<const Suspect*> swapped = ranked(State::kSwapped);
  std::erase_if(swapped, [](const Suspect* suspect) { return suspect->seen.until.empty(); });
  std::ranges::shuffle(swapped, random);
  std::vector<Hold> holds;
  for (const Suspect* suspect : std::span(swapped).first(std::min(swapped.size() / 2, kMostRevisits))) {
    holds.push_back(suspect->next_hold());
    holds.back().from = 1 + random() % std::max<u64>(suspect->seen.from, 1);
  }
  return holds;
}

void Suspects::settle(const std::vector<Hold>& holds, const Journal& journal, bool was_cut_short) {
  constexpr u64 kMostOverbooking = 1024;
  overbooking_ =
      std::clamp<u64>(journal.has(Mark::kBudgetSpent) ? overbooking_ / 2 : overbooking_ * 2, 2, kMostOverbooking);
  for (const Hold& hold : holds) {
    Suspect& suspect = by_name_.at(hold.name());
    const bool was_held = journal.has(Mark::kHeld, hold);
    suspect.state = State::kOpen;
    if (journal.has(Mark::kPassed, hold) || (was_held && hold.until.empty() && !journal.has(Mark::kYielded, hold))) {
      suspect.state = State::kSwapped;
    } else if (journal.has(Mark::kStuck, hold) && journal.has(Mark::kFollowed, hold)) {
      suspect.state = State::kOrdered;
    } else if (journal.has(Mark::kYielded, hold) || (!was_held && journal.has(Mark::kPutOff, hold))) {
      suspect.put_off_runs += was_held ? 0 : 1;
    } else if (was_held) {
      if (++suspect.failed_holds == kMostFailedHolds) suspect.state = State::kNotPassed;
    } else if (!was_cut_short) {
      if (++suspect.missed_runs == kMostMissedRuns) suspect.state = State::kNotReached;
    }
  }
}

size_t Suspects::count(State state) const {
  return std::ranges::count_if(by_name_, [state](const auto& entry) { return entry.second.state == state; });
}

std::vector<Hold> Suspects::first_in(State state, size_t most) const {
  std::vector<Hold> holds;
  for (const Suspect* suspect : ranked(state)) {
    if (holds.size() < most) holds.push_back(suspect->seen);
  }
  return holds;
}

}  // namespace omnisan::exploration
