// A schedule: where threads are held back, and until what. docs/exploring.md describes the stored form.
#pragma once

#include <optional>

#include "base/containers/vector.h"
#include "base/text.h"

namespace omnisan::schedule {

inline constexpr char kVariable[] = "OMNISAN_SCHEDULE";  // names the file that a process follows
inline constexpr std::string_view kFormat = "omnisan-schedule";
inline constexpr u64 kVersion = 1;

// What a thread is about to do.
enum class Step : u8 {
  kRead,
  kWrite,
  kAtomicRead,
  kAtomicWrite,
  kFree,
  kLock,
  kWait,
  kWake,  // to take its mutex again, after a wait
  kNotify,
  kSemaphore,
};

// A step at a place in the source. The place is "FILE:LINE", followed by its callers, each behind a '<'.
struct Point {
  bool empty() const { return place.empty(); }

  Step step = Step::kRead;
  std::string_view place;
};

struct Hold {
  Point at;
  Point until;    // which another thread is to pass. If empty, the others just run on
  u64 from = 1;   // the first arrival by one path of calls at which a thread is held
  u64 times = 1;  // how often at most
  u64 limit = 0;  // microseconds that the others get each time
};

// The views lie in the text that was parsed.
struct Schedule {
  Vector<Hold> holds;  // where two are due at once, the earlier one counts

  // `omnisan explore` sets these for its own runs.
  u64 budget = ~u64{0};  // microseconds for all holds of a process
  u64 random_seed = 0;   // if not zero, threads are also held at random
  bool seeks_suspects = false;
  std::string_view journal;  // a file: see journal.h
  std::string_view replay;   // the command that findings are to name
};

// Empty, with a sentence in `problem`, if any line is wrong.
std::optional<Schedule> parse(std::string_view text, Writer& problem);

// From the word "hold" to the end of the line.
std::optional<Hold> parse_hold(std::string_view line);

Writer& operator<<(Writer& out, Point point);
Writer& operator<<(Writer& out, const Hold& hold);

// A file's name as part of a place. What would end the place is written as in a URL.
void write_file_name(Writer& out, std::string_view name);

}  // namespace omnisan::schedule
