#include "tools/cli/explore/trial.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

namespace omnisan::exploration {
namespace {

constexpr char kScheduleFile[] = "schedule";
constexpr char kJournalFile[] = "journal";

// What this process had before its first trial.
struct Beginnings {
  Beginnings() {
    sigemptyset(&awaited);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&awaited, number);
    sigprocmask(SIG_BLOCK, &awaited, &mask);
    signal(SIGCHLD, SIG_DFL);
    struct stat input{};
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)) input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
  }

  sigset_t awaited{};
  sigset_t mask{};
  off_t input_offset = -1;  // if the input is a file, which each run can read again
};

const Beginnings& beginnings() {
  static const Beginnings kept;
  return kept;
}

[[noreturn]] void fail(const char* what) { throw std::system_error(errno, std::generic_category(), what); }

}  // namespace

Trial::Trial(const findings::Run& run, const std::optional<findings::Collection>& baseline, const std::string& schedule,
             Place place)
    : run_(run, baseline), output_(place == Place::kBehind ? std::tmpfile() : nullptr, std::fclose) {
  if (place == Place::kBehind && !output_) fail("cannot make a file for the command's output");
  void* shared = mmap(nullptr, sizeof(Result), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) fail("cannot map memory");
  result_.reset(new (shared) Result{{.status = 128 + SIGKILL}, {}},
                [](Result* result) { munmap(result, sizeof(Result)); });

  run_.add_file(kJournalFile, "");
  run_.add_file(kScheduleFile, schedule + "\njournal " + (run_.folder() / kJournalFile).string() + '\n');
  setenv(schedule::kVariable, (run_.folder() / kScheduleFile).c_str(), 1);
  beginnings();
  std::fflush(nullptr);
  watcher_ = fork();
  if (watcher_ < 0) fail("cannot start a process");
  if (watcher_ == 0) watch(run);
  // On both sides, since either may come first.
  if (output_) setpgid(watcher_, watcher_);
}

void Trial::watch(const findings::Run& run) const {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (output_) {
    setpgid(0, 0);
    const off_t offset = beginnings().input_offset;
    const int input = open(offset >= 0 ? "/proc/self/fd/0" : "/dev/null", O_RDONLY | O_CLOEXEC);
    if (offset >= 0) lseek(input, offset, SEEK_SET);
    dup2(input, STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(output_.get()), stream);
    fcntl(fileno(output_.get()), F_SETFD, FD_CLOEXEC);
  }
  sigprocmask(SIG_SETMASK, &beginnings().mask, nullptr);
  const findings::Outcome outcome = findings::supervise(run.command, run.linger_seconds);
  *result_ = {outcome, Clock::now()};
  _exit(0);
}

bool Trial::has_ended() const { return waitpid(watcher_, nullptr, WNOHANG) != 0; }

void Trial::finish(Clock::duration limit, Clock::time_point deadline) {
  constexpr auto kTimeToTidyUp = std::chrono::seconds(2);
  constexpr timespec kStep{0, 50'000'000};
  Clock::time_point asked_at;
  while (!has_ended()) {
    siginfo_t info{};
    const int number = sigtimedwait(&beginnings().awaited, &info, &kStep);
    if (number > 0 && number != SIGCHLD) {
      stop_signal_ = number;
      // What a terminal sends has reached the one in front already.
      if (!output_ && info.si_code != SI_KERNEL) kill(watcher_, number);
    }
    if (!output_ || number == SIGCHLD) continue;
    const Clock::time_point now = Clock::now();
    if (end_ != End::kByItself) {
      if (now - asked_at > kTimeToTidyUp) kill(-watcher_, SIGKILL);
    } else if (stop_signal_ != 0 || now > deadline || now - started_at_ > limit) {
      end_ = now - started_at_ > limit ? End::kOutlasted : End::kStopped;
      asked_at = now;
      kill(-watcher_, SIGTERM);
    }
  }
  if (result_->ended_at == Clock::time_point{}) result_->ended_at = Clock::now();
  // The command may have cleared TMPDIR.
  Text journal;
  read_file((run_.folder() / kJournalFile).c_str(), journal);
  journal_ = Journal(journal.view());
}

void Trial::show_output() const {
  if (!output_ || std::fseek(output_.get(), 0, SEEK_SET) != 0) return;
  char part[1 << 14];
  while (const size_t size = std::fread(part, 1, sizeof part, output_.get())) std::fwrite(part, 1, size, stderr);
}

}  // namespace omnisan::exploration
