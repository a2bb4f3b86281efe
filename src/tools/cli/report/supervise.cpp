#include "tools/cli/report/supervise.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>

namespace omnisan::findings {
namespace {

int spawn(std::vector<std::string>& command, const sigset_t& mask, pid_t& child) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  return error;
}

// Collects the processes that have ended. Returns false if none is left.
bool reap(pid_t command, std::optional<int>& command_status) {
  for (int status = 0;;) {
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended <= 0) return ended == 0;
    if (ended == command) command_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
}

}  // namespace

Outcome supervise(std::vector<std::string> command, double linger_seconds) {
  sigset_t awaited;
  sigset_t original;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&awaited, number);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  pid_t child = 0;
  if (const int error = spawn(command, original, child)) {
    std::fprintf(stderr, "omnisan: error: cannot run %s: %s\n", command[0].c_str(), std::strerror(error));
    return {.status = error == ENOENT ? 127 : 126, .started = false};
  }
  std::optional<int> status;
  while (reap(child, status) && !status) {
    siginfo_t info{};
    const int number = sigwaitinfo(&awaited, &info);
    // What a terminal sends has reached the whole group already.
    if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL) kill(child, number);
  }

  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::duration<double>(linger_seconds);
  const timespec step{0, 50'000'000};
  while (reap(0, status)) {
    const int number = sigtimedwait(&awaited, nullptr, &step);
    if (Clock::now() >= deadline || (number > 0 && number != SIGCHLD))
      return {.status = *status, .left_processes = reap(0, status)};
  }
  return {.status = *status};
}

}  // namespace omnisan::findings
