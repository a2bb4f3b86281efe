#include "options/options.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "base/allocator.h"
#include "base/spelling.h"

namespace omnisan {
namespace {

using String = Options::String;
using Level = Options::Level;

enum class ValueType : u8 { kFlag, kLevel, kNumber, kText };

template <typename T>
constexpr ValueType kTypeOf = std::is_same_v<T, bool>    ? ValueType::kFlag
                              : std::is_same_v<T, Level> ? ValueType::kLevel
                              : std::is_same_v<T, u64>   ? ValueType::kNumber
                                                         : ValueType::kText;

struct Row {
  std::string_view name;
  ValueType type;
  usize offset;
  u64 largest;
  std::string_view help;

  template <typename T>
  T& in(const Options& values) const {
    return *pointer_to<T>(address_of(&values) + offset);
  }
};

constexpr Row kRows[] = {
#define OPTION(type, name, fallback, largest, help) {#name, kTypeOf<type>, offsetof(Options, name), largest, help},
#include "options/options.def"
#undef OPTION
};

struct Choice {
  std::string_view option;
  std::string_view values;
};

constexpr Choice kChoices[] = {{"color", "auto always never"}, {"heading", "omnisan asan tsan msan ubsan"}};

// LLVM's options that mean what ours of the same name do.
constexpr std::string_view kSharedWithLlvm =
    "abort_on_error alloc_dealloc_mismatch allocator_may_return_null check_initialization_order color coverage "
    "coverage_dir "
    "detect_container_overflow detect_leaks detect_odr_violation detect_stack_use_after_return exitcode halt_on_error "
    "handle_abort handle_segv handle_sigbus handle_sigfpe handle_sigill log_path max_allocation_size_mb "
    "new_delete_type_mismatch origin_history_per_stack_limit origin_history_size print_suppressions "
    "quarantine_size_mb strict_init_order strict_memcmp strip_path_prefix suppressions";

struct Synonym {
  std::string_view llvm_name;
  std::string_view name;
};

constexpr Synonym kSynonyms[] = {
    {"detect_deadlocks", "detect_lock_order"},      {"exit_code", "exitcode"},
    {"report_thread_leaks", "detect_thread_leaks"}, {"report_signal_unsafe", "detect_signal_unsafe_calls"},
    {"leak_check_at_exit", "detect_leaks"},         {"report_bugs", "detect_races"},
    {"report_mutex_bugs", "detect_mutex_misuse"},   {"report_umrs", "detect_uninitialized"},
};

bool is_one_of(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (take_until(words, " ") == word) return true;
  }
  return false;
}

// Empty if any text will do.
std::string_view choices_of(const Row& row) {
  const Choice* choice = std::ranges::find(kChoices, row.name, &Choice::option);
  return choice != std::end(kChoices) ? choice->values : "";
}

constexpr std::string_view kSeparators = ":, \t\r\n";

const Row& nearest_row(std::string_view name) {
  return *std::ranges::min_element(kRows, {}, [name](const Row& row) { return edit_distance(name, row.name); });
}

std::optional<bool> parse_flag(std::string_view text) {
  if (text == "1" || text == "true" || text == "yes") return true;
  if (text == "0" || text == "false" || text == "no") return false;
  return std::nullopt;
}

std::optional<u64> parse_number(std::string_view text, u64 largest) {
  u64 number = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return std::nullopt;
    number = number * 10 + (digit - '0');
    if (number > largest) return std::nullopt;
  }
  return text.empty() ? std::nullopt : std::optional(number);
}

// Returns false if the value is none of the row's type.
bool assign(Options& values, const Row& row, std::string_view value) {
  if (row.type == ValueType::kText) {
    if (!choices_of(row).empty() && !is_one_of(value, choices_of(row))) return false;
    row.in<String>(values) = keep_string(value);
    return true;
  }
  if (row.type == ValueType::kFlag) {
    const std::optional<bool> flag = parse_flag(value);
    if (flag) row.in<bool>(values) = *flag;
    return flag.has_value();
  }
  const std::optional<u64> number = parse_number(value, row.largest);
  if (row.type == ValueType::kLevel) {
    const std::optional<bool> flag = parse_flag(value);
    if (!number && !flag && value != "auto") return false;
    row.in<Level>(values) = number ? *number : flag ? u64{*flag} : Options::kAuto;
    return true;
  }
  if (number) row.in<u64>(values) = *number;
  return number.has_value();
}

// Empty if a quote is not closed.
std::optional<std::string_view> take_value(std::string_view& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return take_until(text, kSeparators);
  const std::string_view quote(text.begin(), 1);
  text.remove_prefix(1);
  const bool closed = text.find(quote) != std::string_view::npos;
  const std::string_view value = take_until(text, quote);
  return closed ? std::optional(value) : std::nullopt;
}

struct Setting {
  std::string_view name;
  std::optional<std::string_view> value;
  bool is_bare;  // a name alone, which turns a flag on
};

std::optional<Setting> take_setting(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size()));
  if (text.empty()) return std::nullopt;
  const bool has_value = text.find('=') < text.find_first_of(kSeparators);
  const std::string_view name = take_until(text, has_value ? "=" : kSeparators);
  return Setting{name, has_value ? take_value(text) : "true", !has_value};
}

void apply(Options& values, const Row& row, const Setting& setting, Writer& problems) {
  const auto& [name, value, is_bare] = setting;
  if (is_bare && row.type != ValueType::kFlag && row.type != ValueType::kLevel) {
    problems << "option '" << name << "' needs a value: " << name << "=VALUE\n";
  } else if (!value) {
    problems << "the value of option '" << name << "' lacks its closing quote\n";
  } else if (!assign(values, row, *value)) {
    problems << "bad value '" << *value << "' for option '" << name << "'; it takes ";
    switch (row.type) {
      case ValueType::kFlag: problems << "0 or 1\n"; break;
      case ValueType::kLevel: problems << "auto, or a whole number from 0 to " << row.largest << '\n'; break;
      case ValueType::kNumber: problems << "a whole number from 0 to " << row.largest << '\n'; break;
      case ValueType::kText: problems << "one of: " << choices_of(row) << '\n'; break;
    }
  } else if (row.name == "halt_on_error") {
    values.is_halting_chosen = true;
  }
}

// TSan's report_bugs=0 silences all of its kinds.
void turn_off_thread_checks(Options& values) {
  values.detect_lock_order = values.detect_mutex_misuse = false;
  values.detect_thread_leaks = values.detect_thread_misuse = false;
  values.detect_signal_unsafe_calls = values.detect_spoiled_errno = false;
}

}  // namespace

void Options::parse(std::string_view text, Writer& problems) {
  while (const std::optional<Setting> setting = take_setting(text)) {
    const Row& row = nearest_row(setting->name);
    if (row.name == setting->name) {
      apply(*this, row, *setting, problems);
    } else {
      problems << "unknown option '" << setting->name << "'; the nearest is '" << row.name << "'\n";
    }
  }
}

void Options::parse_llvm(std::string_view text, Writer& problems, int depth_of_includes) {
  while (std::optional<Setting> setting = take_setting(text)) {
    // LLVM's 2 also keeps the program from installing a handler of its own.
    if (setting->name.starts_with("handle_") && setting->value == "2") setting->value = "1";
    if (setting->name == "report_bugs" && parse_flag(setting->value.value_or("")) == false)
      turn_off_thread_checks(*this);
    const Synonym* synonym = std::ranges::find(kSynonyms, setting->name, &Synonym::llvm_name);
    if (is_one_of(setting->name, "include include_if_exists") && setting->value) {
      constexpr int kDeepest = 8;
      Text contents;
      if (depth_of_includes == kDeepest) {
        problems << "the files of options include each other, at " << *setting->value << '\n';
      } else if (read_file(keep_string(*setting->value), contents)) {
        parse_llvm(contents.view(), problems, depth_of_includes + 1);
      } else if (setting->name == "include") {
        problems << "cannot read the options in " << *setting->value << '\n';
      }
    } else if (synonym != std::end(kSynonyms)) {
      apply(*this, nearest_row(synonym->name), *setting, problems);
    } else if (is_one_of(setting->name, kSharedWithLlvm)) {
      apply(*this, nearest_row(setting->name), *setting, problems);
    }
  }
}

void Options::describe(Writer& out) const {
  out << "Options for OmniSanitizer, set as OMNISAN_OPTIONS=name=value:name=value. Their values now:\n";
  for (const Row& row : kRows) {
    out << "  " << row.name << '=';
    switch (row.type) {
      case ValueType::kFlag: out << (row.in<bool>(*this) ? '1' : '0'); break;
      case ValueType::kLevel: row.in<Level>(*this) == kAuto ? out << "auto" : out << u64{row.in<Level>(*this)}; break;
      case ValueType::kNumber: out << row.in<u64>(*this); break;
      case ValueType::kText: out << row.in<String>(*this); break;
    }
    out << "\n      " << row.help << '\n';
  }
}

}  // namespace omnisan
