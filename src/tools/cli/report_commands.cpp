// The command lines of `omnisan run`, `explore`, `replay` and `report`.
#include <CLI/CLI.hpp>

#include "tools/cli/commands.h"
#include "tools/cli/explore/exploration.h"
#include "tools/cli/report/run.h"

namespace omnisan::cli {
namespace {

using findings::Request;

void add_output_options(CLI::App& command, Request& request) {
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    command.add_option(name, path, help)->option_text("FILE");
  };
  add_file("--json", request.json, "Write the findings as JSON, to merge or as a baseline. - is standard output");
  add_file("--sarif", request.sarif, "Write them as SARIF 2.1.0");
  add_file("--html", request.html, "Write them as one self-contained page");
  add_file("--baseline", request.baseline, "Fail only on findings that this earlier JSON report lacks");
  add_file("--write-suppressions", request.new_suppressions, "Write a suppression entry for each new finding");
  command.add_flag("--require-checks", request.needs_checks, "Also fail if a run started no checked program");
  command.add_option("--source-root", request.source_root, "SARIF names files relative to this; by default, to here")
      ->option_text("FOLDER");
}

void add_repeatable(CLI::App& command, const char* name, const char* value, std::vector<std::string>& values,
                    const char* help) {
  command.add_option(name, values, help)->option_text(value)->allow_extra_args(false);
}

struct RunArguments {
  Request whole_request() const {
    Request whole = request;
    if (lists_unused) whole.list_unused_of = run.suppressions;
    return whole;
  }

  findings::Run run;
  Request request;
  bool lists_unused = false;
};

void add_run_options(CLI::App& command, RunArguments& arguments) {
  findings::Run& run = arguments.run;
  command.footer("The status is 66 if there is a new finding, and otherwise that of COMMAND.");
  add_output_options(command, arguments.request);
  add_repeatable(command, "--suppressions", "FILE", run.suppressions, "Apply this file in every process. Repeatable");
  command.add_flag("--list-unused", arguments.lists_unused, "List the entries of those files that matched nothing")
      ->needs("--suppressions");
  add_repeatable(command, "--host", "PATTERN", run.hosts,
                 "Preload the runtime into plain programs of this name, which load checked modules. Repeatable");
  command.add_flag_callback(
      "--no-host", [&run] { run.finds_host = false; }, "Do not take COMMAND for a host, even if it is an interpreter");
  command
      .add_option("--linger", run.linger_seconds, "How long to wait for processes that outlive COMMAND; 5 by default")
      ->check(CLI::Range(0.0, 86400.0))
      ->option_text("SECONDS");
  command.add_option("COMMAND", run.command, "The program and its arguments")->required();
  command.positionals_at_end();
}

void add_explore_command(CLI::App& app) {
  const auto arguments = std::make_shared<RunArguments>();
  const auto settings = std::make_shared<exploration::Settings>();
  CLI::App* command = app.add_subcommand("explore", "Run COMMAND several times, with its threads in other orders");
  command->add_option("--runs", settings->runs, "At most so many runs; 20 by default")
      ->check(CLI::Range(1, 1'000'000))
      ->option_text("N");
  command->add_option("--time", settings->seconds, "End after so long, but not during the first run")
      ->check(CLI::Range(0.001, 1e7))
      ->option_text("SECONDS");
  command->add_option("--seed", settings->seed, "For the random holds; 1 by default")->option_text("N");
  command->add_option("--jobs", settings->jobs, "So many runs at once, if COMMAND can bear that")
      ->check(CLI::Range(1, 256))
      ->option_text("N");
  command
      ->add_option("--schedules", settings->schedules,
                   "Where to keep the schedules of findings; omnisan-schedules by default")
      ->option_text("FOLDER");
  command->add_flag("--blind", settings->is_blind, "Hold threads only at random, and use all of the runs");
  add_run_options(*command, *arguments);
  command->callback([arguments, settings, command] {
    settings->has_usual_time = command->count("--runs") + command->count("--time") == 0;
    throw CLI::RuntimeError(exploration::explore(arguments->run, arguments->whole_request(), *settings));
  });
}

void add_replay_command(CLI::App& app) {
  const auto arguments = std::make_shared<RunArguments>();
  const auto file = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("replay", "Run COMMAND once, under a schedule that explore has kept");
  command->add_option("--schedule", *file, "The schedule")->required()->option_text("FILE");
  add_run_options(*command, *arguments);
  command->callback([arguments, file] {
    throw CLI::RuntimeError(exploration::replay(arguments->run, arguments->whole_request(), *file));
  });
}

}  // namespace

void add_run_command(CLI::App& app) {
  const auto arguments = std::make_shared<RunArguments>();
  CLI::App* command = app.add_subcommand("run", "Run COMMAND and gather the findings of every process under it");
  add_run_options(*command, *arguments);
  command->callback(
      [arguments] { throw CLI::RuntimeError(run_and_publish(arguments->run, arguments->whole_request())); });
}

void add_explore_commands(CLI::App& app) {
  add_explore_command(app);
  add_replay_command(app);
}

void add_report_command(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  const auto inputs = std::make_shared<std::vector<std::string>>();
  CLI::App* command = app.add_subcommand("report", "Merge the findings of many runs and machines");
  command->footer("The status is 66 if there is a new finding.");
  add_output_options(*command, *request);
  add_repeatable(*command, "--only", "FINGERPRINT", request->only,
                 "Keep only the findings whose fingerprints start so. Repeatable");
  add_repeatable(*command, "--list-unused", "FILE", request->list_unused_of,
                 "List the entries of this suppression file that matched nothing. Repeatable");
  command->add_option("INPUT", *inputs, "Files that --json wrote, folders of them, and folders that findings_dir named")
      ->required();
  command->callback([request, inputs] {
    if (publish(*inputs, *request, stdout)) throw CLI::RuntimeError(findings::kFindingStatus);
  });
}

}  // namespace omnisan::cli
