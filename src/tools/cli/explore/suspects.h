// What is known about each suspect, and which of them the next run is to try.
#pragma once

#include <map>

#include "tools/cli/explore/holds.h"

namespace omnisan::exploration {

class Suspects {
 public:
  enum class State : u8 {
    kOpen,
    kPlanned,
    kSwapped,    // the other thread passed during a hold; or it had its time, where there is no other step
    kOrdered,    // no thread could run during the hold, and the other passed afterwards
    kNotPassed,  // the holds ran out of time, or the other step never came
    kNotReached,
  };

  // Returns how many are new. No gap counts as longer than `longest_gap`, since holds stretch them.
  size_t add_from(const Journal& journal, u64 longest_gap);

  // The holds for one run, in which they get `budget` microseconds. Empty if no suspect is open.
  std::vector<Hold> plan(u64 budget);

  // Holds for about half of those that have been swapped, at other arrivals. What did no harm at one may at another.
  std::vector<Hold> revisits(u64 seed) const;

  // After the run of `holds`. If it was cut short, it does not count against those that it did not reach.
  void settle(const std::vector<Hold>& holds, const Journal& journal, bool was_cut_short);

  size_t size() const { return by_name_.size(); }
  size_t count(State state) const;

  // The most promising of those in `state`.
  std::vector<Hold> first_in(State state, size_t most) const;

 private:
  struct Suspect {
    Hold next_hold() const;

    Hold seen;  // `limit` is the gap
    Mark reason;
    State state = State::kOpen;
    u32 failed_holds = 0;
    u32 missed_runs = 0;
    u32 put_off_runs = 0;
  };

  std::vector<const Suspect*> ranked(State state) const;

  std::map<std::string, Suspect> by_name_;
  // Most holds end long before their limits, so those may add up to this many budgets.
  u64 overbooking_ = 32;
};

}  // namespace omnisan::exploration
