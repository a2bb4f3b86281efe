// `omnisan doctor`: tries each step from the compiler to a report, and says what to change where one fails.
#include <fmt/core.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "tools/cli/commands.h"
#include "tools/toolchain/clang.h"
#include "tools/toolchain/process.h"

namespace omnisan::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kFindingStatus = 66;
constexpr const char* kProbeFindings[] = {"data-race", "use-of-uninitialized-value", "heap-use-after-free"};

// Correct without arguments. With one, it has a bug of each kind in kProbeFindings.
constexpr const char* kProbe = R"(
#include <sanitizer/asan_interface.h>
#include <thread>

int shared;
volatile int sink;

int main(int argc, char**) {
  const bool buggy = argc > 1;
  std::thread other([] { shared = 1; });
  if (buggy) shared = 2;
  other.join();
  int* value = new int;
  if (!buggy) *value = 0;
  if (*value) sink = 1;
  delete value;
  if (buggy) sink = *value;
}
)";

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = fs::temp_directory_path() / "omnisan-doctor-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    path_ = name;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// `step` returns what it found, or throws what is wrong.
template <typename Step>
bool check(const char* subject, Step step) {
  try {
    fmt::print("ok       {}: {}\n", subject, step());
    return true;
  } catch (const std::exception& error) {
    fmt::print("PROBLEM  {}: {}\n", subject, error.what());
    return false;
  }
}

[[noreturn]] void fail(const std::string& problem, const ProcessResult& result) {
  std::string message = fmt::format("{} (exit status {})", problem, result.status);
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) message += "\n         | " + line;
  throw std::runtime_error(message);
}

std::string check_compiler(const Installation& installation) {
  const Clang clang = find_clang(installation);
  const fs::path plugin = find_plugin(installation, clang);
  return fmt::format("clang {} at {}, with {}", clang.major, clang.path.string(), plugin.string());
}

std::string check_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_max != RLIM_INFINITY)
    throw std::runtime_error("it has a hard limit, but the shadow reserves terabytes; remove the 'ulimit -v'");
  int overcommit = 0;
  std::ifstream("/proc/sys/vm/overcommit_memory") >> overcommit;
  if (overcommit == 2)
    throw std::runtime_error(
        "the kernel refuses to reserve unused memory; run 'sysctl vm.overcommit_memory=0' as root");
  return "no limit stands in the way of the shadow";
}

std::string build_probe(const Installation& installation, const fs::path& probe) {
  const std::string source = probe.string() + ".cpp";
  std::ofstream(source) << kProbe;
  const ProcessResult result =
      run_and_capture({installation.bin_dir() / "omnisan-c++", "-pthread", source, "-o", probe});
  if (result.status != 0)
    fail("a small program does not build; on Debian, g++ and libclang-rt-N-dev have the headers it needs", result);
  return "a C++ program with threads and <sanitizer/...> headers compiles and links";
}

std::string run_correct_probe(const fs::path& probe) {
  const ProcessResult result = run_and_capture({probe});
  if (result.status != 0 || !result.output.empty()) fail("it does not end quietly", result);
  return "runs with no finding";
}

std::string run_buggy_probe(const fs::path& probe) {
  const ProcessResult result = run_and_capture({probe, "buggy"});
  for (const char* kind : kProbeFindings)
    if (result.output.find(fmt::format("SUMMARY: OmniSanitizer: {} {}.cpp:", kind, probe.string())) ==
        std::string::npos)
      fail(fmt::format("its {} is not reported with file and line", kind), result);
  if (result.status != kFindingStatus) fail(fmt::format("it does not exit with {}", kFindingStatus), result);
  return "a race, an uninitialised read and a use after free are reported with file and line";
}

void run_doctor() {
  // The probe is judged by what it does with the default options.
  for (const char* tool : {"OMNI", "A", "T", "M", "L", "UB"}) unsetenv(fmt::format("{}SAN_OPTIONS", tool).c_str());
  const Installation installation = Installation::of_this_program();
  const ScratchFolder scratch;
  const fs::path probe = fs::absolute(scratch.path() / "probe");

  bool has_parts = check("compiler", [&] { return check_compiler(installation); });
  has_parts &= check("runtime", [&] { return find_runtime(installation).string(); });
  const bool has_room = check("address space", check_address_space);
  const bool works = has_parts && check("build", [&] { return build_probe(installation, probe); }) &&
                     check("correct program", [&] { return run_correct_probe(probe); }) &&
                     check("buggy program", [&] { return run_buggy_probe(probe); });
  if (!has_room || !works) throw CLI::RuntimeError(1);
}

}  // namespace

void add_doctor_command(CLI::App& app) {
  app.add_subcommand("doctor", "Check that this machine can build and run programs with omnisan")->callback(run_doctor);
}

}  // namespace omnisan::cli
