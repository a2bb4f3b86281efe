// The subcommands of `omnisan`. Each function adds one, with its options and the callback that runs it.
//
// A callback fails by throwing: any std::exception is printed as "omnisan: error: WHAT" and gives status 1, and
// CLI::RuntimeError(N) gives status N and prints nothing.
#pragma once

namespace CLI {
class App;
}

namespace omnisan::cli {

// One add_NAME_command(CLI::App& app) per subcommand, in alphabetical order.
void add_doctor_command(CLI::App& app);
void add_explore_commands(CLI::App& app);
void add_manual_commands(CLI::App& app);
void add_mem_command(CLI::App& app);
void add_report_command(CLI::App& app);
void add_run_command(CLI::App& app);
void add_symbolize_command(CLI::App& app);

}  // namespace omnisan::cli
