// Finds other programs and runs them.
#include "tools/toolchain/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

namespace omnisan {
namespace {

std::vector<char*> argv_of(const std::vector<std::string>& command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

std::string read_to_end(int descriptor) {
  std::string text;
  char buffer[4096];
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof(buffer)));
    if (count <= 0) return text;
    text.append(buffer, count);
  }
}

bool is_program(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

ProcessResult run_and_capture(const std::vector<std::string>& command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  const auto [read_end, write_end] = ends;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, write_end, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, write_end, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, command[0].c_str(), &actions, nullptr, argv_of(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(write_end);
  std::string output = read_to_end(read_end);
  close(read_end);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);

  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot wait for " + command[0]);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), std::move(output)};
}

int replace_process(const std::vector<std::string>& command) {
  const std::vector<char*> argv = argv_of(command);
  execv(argv[0], argv.data());
  return errno;
}

std::vector<std::filesystem::path> find_programs(const std::string& name) {
  std::vector<std::filesystem::path> programs;
  if (name.find('/') != std::string::npos) {
    programs.emplace_back(name);
  } else {
    const char* search_path = std::getenv("PATH");
    std::istringstream folders(search_path != nullptr ? search_path : "/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');)
      programs.push_back(std::filesystem::path(folder.empty() ? "." : folder) / name);
  }
  std::erase_if(programs, [](const auto& path) { return !is_program(path); });
  return programs;
}

}  // namespace omnisan
