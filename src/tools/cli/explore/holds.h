// Holds that own their text, and what the journal of one run says about them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "schedule/journal.h"
#include "schedule/schedule.h"

namespace omnisan::exploration {

using schedule::Mark;

struct Hold {
  static Hold of(const schedule::Hold& parsed);

  // The same for all holds between the same two points.
  std::string name() const { return until.empty() ? at : at + " until " + until; }
  std::string line() const;

  // Sets `from` and `times`. The count of arrivals varies from run to run, so the holds start a little early.
  void aim_at(u64 arrival);

  bool operator==(const Hold&) const = default;

  std::string at;
  std::string until;
  u64 from = 1;
  u64 times = 1;
  u64 limit = 0;
};

// With the heading. Each line of `comment` becomes one.
std::string schedule_text(const std::vector<Hold>& holds, std::string_view comment = {});

class Journal {
 public:
  struct Entry {
    Mark mark;
    Hold hold;
  };

  // It skips a line that is cut short.
  explicit Journal(std::string_view text = {});

  const std::vector<Entry>& entries() const { return entries_; }
  bool has(Mark mark, const Hold& hold = {}) const { return marks_.contains({mark, hold.name()}); }

  // In their order, and each once.
  std::vector<Hold> holds_with(Mark mark) const;

 private:
  std::vector<Entry> entries_;
  std::set<std::pair<Mark, std::string>> marks_;
};

}  // namespace omnisan::exploration
