#include "tools/cli/symbolize_log.h"

#include <fmt/format.h>

#include <charconv>

#include "symbolize/support/path.h"

namespace omnisan::cli {
namespace {

std::optional<u64> take_number(std::string_view& text, int base) {
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

bool take(std::string_view& text, std::string_view prefix) {
  const bool is_there = text.starts_with(prefix);
  if (is_there) text.remove_prefix(prefix.size());
  return is_there;
}

// BEFORE (MODULE+0xOFFSET)AFTER
struct ModulePlace {
  std::string_view before;
  std::string_view module;
  u64 offset;
  std::string_view after;
};

std::optional<ModulePlace> find_module_place(std::string_view text) {
  const usize plus = text.rfind("+0x");
  if (plus == kNowhere) return std::nullopt;
  // A directory's name may hold a parenthesis, as a function's does.
  usize open = text.rfind(" (/", plus);
  if (open == kNowhere) open = text.rfind(" (", plus);
  std::string_view after = text.substr(plus + 3);
  const std::optional<u64> offset = take_number(after, 16);
  if (open == kNowhere || !offset || !take(after, ")")) return std::nullopt;
  return ModulePlace{text.substr(0, open), text.substr(open + 2, plus - open - 2), *offset, after};
}

std::vector<u8> parse_build_id(std::string_view digits) {
  std::vector<u8> id;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    std::string_view pair = digits.substr(0, 2);
    id.push_back(take_number(pair, 16).value_or(0));
  }
  return id;
}

}  // namespace

// MARGIN#NUMBER ADDRESS REST, where the margin may hold a test runner's prefix.
struct LogFiller::FrameLine {
  std::string_view margin;
  u64 number;
  std::string_view address;
  std::string_view rest;  // with the space before it

  static std::optional<FrameLine> parse(std::string_view line) {
    for (usize mark = line.find('#'); mark != kNowhere; mark = line.find('#', mark + 1)) {
      std::string_view text = line.substr(mark + 1);
      const std::optional<u64> number = take_number(text, 10);
      if (!number || !text.starts_with(" 0x")) continue;
      const usize end = std::min(text.find(' ', 1), text.size());
      return FrameLine{line.substr(0, mark), *number, text.substr(1, end - 1), text.substr(end)};
    }
    return std::nullopt;
  }
};

std::string LogFiller::fill(std::string_view line) {
  if (const std::optional<FrameLine> frame = FrameLine::parse(line)) return fill_frame(*frame);
  if (line.find(" #0-#") != kNowhere) added_frames_ = 0;  // a stack that starts with folded frames
  return fill_summary(line).value_or(std::string(line)) + '\n';
}

std::string LogFiller::fill_frame(const FrameLine& line) {
  if (line.number == 0) added_frames_ = 0;
  const auto numbered = [&](std::string_view rest) {
    return fmt::format("{}#{} {}{}\n", line.margin, line.number + added_frames_, line.address, rest);
  };
  const std::optional<ModulePlace> place = find_module_place(line.rest);
  if (!place) return numbered(line.rest);
  std::string_view after = place->after;
  Binary* binary = find_binary(std::string(place->module), take(after, " (BuildId: ") ? take_until(after, ")") : "");
  if (binary == nullptr) return numbered(line.rest);

  std::vector<std::string> descriptions;
  for (const SourceFrame& frame : symbolizer_.find_code(*binary, place->offset)) {
    std::string text = frame.function.empty() ? std::string(place->before) : fmt::format(" in {}", frame.function);
    if (frame.line == 0) {
      text += line.rest.substr(place->before.size());
    } else {
      text += fmt::format(" {}:{}", frame.file, frame.line);
      if (frame.column != 0) text += fmt::format(":{}", frame.column);
    }
    descriptions.push_back(std::move(text));
  }
  // Code that the compiler gave no line has been filled in as far as it can be, and its callers follow already.
  if (descriptions.empty() || std::ranges::count(descriptions, line.rest) != 0) return numbered(line.rest);

  std::string lines;
  for (const std::string& description : descriptions) {
    if (!lines.empty()) ++added_frames_;
    lines += numbered(description);
  }
  return lines;
}

std::optional<std::string> LogFiller::fill_summary(std::string_view line) {
  if (line.find("SUMMARY: OmniSanitizer: ") == kNowhere) return std::nullopt;
  const std::optional<ModulePlace> place = find_module_place(line);
  if (!place) return std::nullopt;
  const auto latest = latest_by_module_.find(place->module);
  Binary* binary = latest != latest_by_module_.end() ? latest->second : find_binary(std::string(place->module), "");
  if (binary == nullptr) return std::nullopt;
  const std::span<const SourceFrame> frames = symbolizer_.find_code(*binary, place->offset);
  if (frames.empty()) return std::nullopt;

  const auto with_line = std::ranges::find_if(frames, [](const SourceFrame& frame) { return frame.line != 0; });
  const SourceFrame& frame = with_line != frames.end() ? *with_line : frames.front();
  return fmt::format("{} {}{}", place->before,
                     frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line)
                                     : fmt::format("({}+{:#x})", place->module, place->offset),
                     frame.function.empty() ? place->after : fmt::format(" in {}", frame.function));
}

Binary* LogFiller::find_binary(const std::string& module, std::string_view build_id) {
  const auto [known, is_new] = by_module_and_build_id_.try_emplace({module, std::string(build_id)});
  if (is_new) known->second = open_binary(module, parse_build_id(build_id));
  return latest_by_module_[module] = known->second;
}

Binary* LogFiller::open_binary(const std::string& module, Bytes build_id) {
  for (const auto& [path, binary] : offered_) {
    if (build_id.empty() ? name_of(path) == name_of(module) : same_bytes(binary->build_id(), build_id)) return binary;
  }
  ElfFile* file = ElfFile::open(symbolizer_.arena(), module);
  if (file != nullptr && (build_id.empty() || same_bytes(file->build_id(), build_id))) {
    return symbolizer_.add_binary(file, file->build_id());
  }
  Binary* binary = symbolizer_.add_binary(nullptr, build_id);
  if (binary == nullptr || binary->debug_info() == nullptr) {
    fmt::print(stderr, "omnisan: warning: {} {}; name the unstripped binary on the command line\n", module,
               file == nullptr ? "cannot be read" : "is not the build that made the report");
  }
  return binary;
}

}  // namespace omnisan::cli
