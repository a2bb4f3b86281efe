#include "schedule/schedule.h"

#include <charconv>

namespace omnisan::schedule {
namespace {

constexpr std::string_view kStepNames[] = {"read", "write", "atomic-read", "atomic-write", "free",
                                           "lock", "wait",  "wake",        "notify",       "semaphore"};

std::string_view take_word(std::string_view& line) {
  line = trim(line);
  return take_until(line, " \t");
}

bool take_count(std::string_view& line, u64& count) {
  const std::string_view word = take_word(line);
  const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
  return error == std::errc{} && end == word.end();
}

bool take_point(std::string_view& line, Point& point) {
  const auto* name = std::ranges::find(kStepNames, take_word(line));
  point = {static_cast<Step>(name - kStepNames), take_word(line)};
  return name != std::end(kStepNames) && !point.empty();
}

bool add_line(Schedule& schedule, std::string_view line) {
  if (const std::optional<Hold> hold = parse_hold(line)) {
    schedule.holds.push_back(*hold);
    return true;
  }
  const std::string_view word = take_word(line);
  if (word == "budget") return take_count(line, schedule.budget);
  if (word == "random") return take_count(line, schedule.random_seed);
  if (word == "seek") return schedule.seeks_suspects = true;
  if (word != "journal" && word != "replay") return false;
  (word == "journal" ? schedule.journal : schedule.replay) = line;
  return true;
}

}  // namespace

std::optional<Hold> parse_hold(std::string_view line) {
  Hold hold;
  if (take_word(line) != "hold" || !take_point(line, hold.at)) return std::nullopt;
  for (std::string_view word; !(word = take_word(line)).empty();) {
    const bool is_known = word == "until"   ? take_point(line, hold.until)
                          : word == "from"  ? take_count(line, hold.from)
                          : word == "times" ? take_count(line, hold.times)
                                            : word == "limit" && take_count(line, hold.limit);
    if (!is_known) return std::nullopt;
  }
  constexpr u64 kDay = u64{24} * 3600 * 1'000'000;
  return hold.limit != 0 && hold.limit <= kDay ? std::optional(hold) : std::nullopt;
}

std::optional<Schedule> parse(std::string_view text, Writer& problem) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::string_view heading = take_until(text, "\n");
  u64 version = 0;
  if (take_word(heading) != kFormat || !take_count(heading, version)) {
    problem << "it does not start with '" << kFormat << ' ' << kVersion << "' in UTF-8";
    return std::nullopt;
  }
  if (version != kVersion) {
    problem << "it has version " << version << ", and this omnisan reads version " << kVersion;
    return std::nullopt;
  }
  Schedule schedule;
  for (u64 number = 2; !text.empty(); ++number) {
    const std::string_view line = trim(take_until(text, "\n"));
    if (line.empty() || line.starts_with('#') || add_line(schedule, line)) continue;
    problem << "line " << number
            << " is not 'hold STEP PLACE [until STEP PLACE] [from N] [times N] limit MICROSECONDS'";
    return std::nullopt;
  }
  return schedule;
}

Writer& operator<<(Writer& out, Point point) {
  return out << kStepNames[static_cast<u8>(point.step)] << ' ' << point.place;
}

Writer& operator<<(Writer& out, const Hold& hold) {
  out << "hold " << hold.at;
  if (!hold.until.empty()) out << " until " << hold.until;
  return out << " from " << hold.from << " times " << hold.times << " limit " << hold.limit;
}

void write_file_name(Writer& out, std::string_view name) {
  for (const char letter : name) {
    if (static_cast<u8>(letter) <= ' ' || letter == '<' || letter == '%') {
      (out << '%').put_digits(static_cast<u8>(letter), 16, 2);
    } else {
      out << letter;
    }
  }
}

}  // namespace omnisan::schedule
