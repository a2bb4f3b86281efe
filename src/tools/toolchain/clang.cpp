// Chooses the clang that the drivers run, and the plugin that fits it.
#include "tools/toolchain/clang.h"

#include <charconv>
#include <cstdlib>
#include <optional>
#include <set>
#include <stdexcept>
#include <string_view>

#include "tools/toolchain/process.h"

namespace omnisan {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultMajor = 19;

std::optional<int> number_after(std::string_view text, std::string_view marker) {
  const size_t position = text.find(marker);
  if (position == std::string_view::npos) return std::nullopt;
  text.remove_prefix(position + marker.size());
  int number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::set<int> majors_with_plugin(const Installation& installation) {
  std::set<int> majors;
  std::error_code missing_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(installation.lib_dir(), missing_folder)) {
    const auto major = number_after(entry.path().filename().native(), "omnisan-plugin-");
    if (major && entry.path() == installation.plugin(*major)) majors.insert(*major);
  }
  return majors;
}

int preferred_major(const Installation& installation) {
  const std::set<int> majors = majors_with_plugin(installation);
  return majors.empty() ? kDefaultMajor : *majors.begin();
}

std::string how_to_install(int major) {
  const std::string version = std::to_string(major);
  return "clang " + version + " (on Debian: apt install clang-" + version + " libclang-rt-" + version + "-dev)";
}

// A link named clang that leads back to a driver is skipped, or the driver would run itself for ever.
std::optional<fs::path> find_compiler(const std::string& name) {
  for (const fs::path& program : find_programs(name)) {
    const fs::path real_name = fs::canonical(program).filename();
    if (real_name != "omnisan-cc" && real_name != "omnisan-c++") return program;
  }
  return std::nullopt;
}

// LLVM installs the real file as clang-N, and Debian as llvm-N/bin/clang.
std::optional<int> major_of(const fs::path& compiler) {
  const fs::path real = fs::canonical(compiler);
  const auto major = real.filename() == "clang"
                         ? number_after(real.parent_path().parent_path().filename().native(), "llvm-")
                         : number_after(real.filename().native(), "clang-");
  return major ? major : number_after(run_and_capture({compiler, "--version"}).output, "clang version ");
}

Clang named_clang(const Installation& installation, const std::string& name) {
  const std::optional<fs::path> path = find_compiler(name);
  if (const auto major = path ? major_of(*path) : std::nullopt) return {*path, *major};
  throw std::runtime_error("OMNISAN_CLANG names '" + name + "', which " +
                           (find_programs(name).empty() ? "was not found" : "is not clang") +
                           "; unset it, or set it to " + how_to_install(preferred_major(installation)));
}

}  // namespace

Clang find_clang(const Installation& installation) {
  if (const char* name = std::getenv("OMNISAN_CLANG"); name != nullptr && *name != '\0')
    return named_clang(installation, name);

  std::set<int> majors = majors_with_plugin(installation);
  if (majors.empty()) majors.insert(kDefaultMajor);
  for (const int major : majors) {
    const std::string version = std::to_string(major);
    // Debian's own path comes first, since clang-N on PATH may be a compiler cache that has just called us.
    for (const std::string& name : {"/usr/lib/llvm-" + version + "/bin/clang", "clang-" + version})
      if (const auto path = find_compiler(name)) return {*path, major};
  }
  if (const auto path = find_compiler("clang"))
    if (const auto major = major_of(*path); major && majors.contains(*major)) return {*path, *major};
  throw std::runtime_error("no fitting clang was found; install " + how_to_install(*majors.begin()) +
                           ", or name it in OMNISAN_CLANG");
}

fs::path find_plugin(const Installation& installation, const Clang& clang) {
  fs::path plugin = installation.plugin(clang.major);
  if (fs::exists(plugin)) return plugin;
  if (majors_with_plugin(installation).empty())
    throw std::runtime_error(plugin.string() + " is missing; build or install omnisan again");
  throw std::runtime_error(clang.path.string() + " is clang " + std::to_string(clang.major) + ", for which " +
                           installation.lib_dir().string() + " has no plugin; unset OMNISAN_CLANG, or set it to " +
                           how_to_install(preferred_major(installation)));
}

fs::path find_runtime(const Installation& installation) {
  if (fs::exists(installation.runtime())) return installation.runtime();
  throw std::runtime_error(installation.runtime().string() + " is missing; build or install omnisan again");
}

fs::path find_libfuzzer(const Clang& clang) {
  // The name depends on whether LLVM was built with a folder for each target.
  for (const std::string name : {"libclang_rt.fuzzer-x86_64.a", "libclang_rt.fuzzer.a"}) {
    const std::string output = run_and_capture({clang.path, "-print-file-name=" + name}).output;
    fs::path archive = output.substr(0, output.find('\n'));
    if (archive.is_absolute() && fs::exists(archive)) return archive;
  }
  throw std::runtime_error("-fsanitize=fuzzer needs libFuzzer; install all of " + how_to_install(clang.major));
}

}  // namespace omnisan
