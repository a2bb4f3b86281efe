#include "report/startup.h"

#include <span>

#include "abi/run_folder.h"
#include "base/log.h"
#include "report/delivery.h"
#include "report/exit_status.h"
#include "report/suppressions.h"

// A program may define these. They run before the runtime has started, so the plugin leaves them uninstrumented.
#define OMNISAN_HOOK extern "C" __attribute__((weak, visibility("default")))
OMNISAN_HOOK const char* __asan_default_options();
OMNISAN_HOOK const char* __lsan_default_options();
OMNISAN_HOOK const char* __msan_default_options();
OMNISAN_HOOK const char* __tsan_default_options();
OMNISAN_HOOK const char* __ubsan_default_options();
OMNISAN_HOOK const char* __omnisan_default_options();
OMNISAN_HOOK const char* __asan_default_suppressions();
OMNISAN_HOOK const char* __lsan_default_suppressions();
OMNISAN_HOOK const char* __tsan_default_suppressions();
OMNISAN_HOOK const char* __omnisan_default_suppressions();

// Never called: it tells that libFuzzer is linked in.
OMNISAN_HOOK int LLVMFuzzerRunDriver(int*, char***, int (*)(const unsigned char*, unsigned long));

namespace omnisan {
namespace {

struct Tool {
  const char* name;
  const char* variable;
  const char* (*default_options)();
  const char* (*default_suppressions)();
};

// Of two that set one option, the later wins.
constexpr Tool kTools[] = {
    {"ubsan", "UBSAN_OPTIONS", __ubsan_default_options, nullptr},
    {"lsan", "LSAN_OPTIONS", __lsan_default_options, __lsan_default_suppressions},
    {"msan", "MSAN_OPTIONS", __msan_default_options, nullptr},
    {"tsan", "TSAN_OPTIONS", __tsan_default_options, __tsan_default_suppressions},
    {"asan", "ASAN_OPTIONS", __asan_default_options, __asan_default_suppressions},
    {"omnisan", "OMNISAN_OPTIONS", __omnisan_default_options, __omnisan_default_suppressions},
};

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string_view text_of(const char* (*hook)()) { return hook != nullptr ? or_empty(hook()) : ""; }

void apply(const Tool& tool, std::string_view text, Writer& problems) {
  const Options before = options;
  const bool is_own = &tool == &std::span(kTools).back();
  constexpr u64 kNotSet = ~u64{0};
  options.exitcode = kNotSet;
  if (is_own) {
    options.parse(text, problems);
  } else {
    options.parse_llvm(text, problems);
    // These two end the program at the first finding, which is where whoever sets the option wants the core dump.
    const bool is_halting_tool = tool.name == std::string_view("asan") || tool.name == std::string_view("msan");
    if (is_halting_tool && !options.is_halting_chosen && text.find("abort_on_error") != kNowhere)
      options.halt_on_error |= options.abort_on_error;
    // This is how `ctest -T memcheck` asks for logs, in which it then counts only that tool's headings.
    const bool is_memcheck = std::string_view(options.log_path).find("/MemoryChecker.") != std::string_view::npos;
    if (options.log_path != before.log_path && is_memcheck) options.heading = tool.name;
  }
  if (options.exitcode != kNotSet) set_tool_decides_status(tool.name, options.exitcode != 0);
  if (options.exitcode == kNotSet || (options.exitcode == 0 && !is_own)) options.exitcode = before.exitcode;
  // Files add up, since each of the jobs that omnisan replaces has its own.
  if (options.suppressions != before.suppressions && *options.suppressions != '\0')
    add_suppression_file(options.suppressions, problems);
}

void join_run(const char* folder, Writer& problems) {
  const auto path_of = [folder](const char* name) {
    Text path;
    return keep_string((path << folder << '/' << name).view());
  };
  Text files;
  if (!read_file(path_of(run_folder::kSuppressionsFile), files)) return;  // this process has outlived the run
  surroundings.run_folder = keep_string(folder);
  for (std::string_view rest = files.view(); !rest.empty();)
    add_suppression_file(keep_string(take_until(rest, "\n")), problems);
  Text baseline;
  if (read_file(path_of(run_folder::kBaselineFile), baseline))
    add_suppressions(baseline.view(), run_folder::kBaselineSource, problems);
}

}  // namespace

void start_reports(FunctionRef<const char*(std::string_view)> variable) {
  surroundings.is_hosted = variable(run_folder::kHostedVariable) != nullptr;
  surroundings.terminal_takes_color = or_empty(variable("NO_COLOR")).empty() && or_empty(variable("TERM")) != "dumb";
  surroundings.shell_folder = keep_string(or_empty(variable("PWD")));
  // An interpreter keeps pointers in memory that the leak check does not search.
  if (surroundings.is_hosted) options.detect_leaks = false;
  // The fuzzer saves an input only when the process dies of it.
  if (LLVMFuzzerRunDriver != nullptr) options.halt_on_error = true;

  Text problems;
  for (const Tool& tool : kTools) {
    apply(tool, text_of(tool.default_options), problems);
    FixedText<40> hook;
    hook << "__" << tool.name << "_default_suppressions";
    add_suppressions(text_of(tool.default_suppressions), hook.view(), problems);
  }
  for (const Tool& tool : kTools) apply(tool, or_empty(variable(tool.variable)), problems);
  if (const char* folder = variable(run_folder::kVariable)) join_run(folder, problems);
  if (*options.findings_dir != '\0') surroundings.findings_dir = keep_absolute_path(options.findings_dir);
  start_delivery(variable(run_folder::kSegmentVariable));
  set_spare_log_folder(or_empty(variable("TMPDIR")));

  // On standard error, since the mistake may be in log_path.
  if (!problems.view().empty()) warn(problems.view());
  if (options.help) {
    Text help;
    options.describe(help);
    write_log(help.view());
  }
  set_log_path(options.log_path);
}

}  // namespace omnisan
