// One run of the command under one schedule. Each has a process of its own to watch over it, so several can run at
// once.
#pragma once

#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>

#include "tools/cli/explore/holds.h"
#include "tools/cli/report/run.h"

namespace omnisan::exploration {

using Clock = std::chrono::steady_clock;

class Trial {
 public:
  enum class Place : u8 {
    kInFront,  // it has our input and output, and is never ended early
    kBehind,   // its output is kept
  };

  enum class End : u8 { kByItself, kOutlasted, kStopped };

  // It starts at once. `schedule` is the text of one, to which the journal is added.
  Trial(const findings::Run& run, const std::optional<findings::Collection>& baseline, const std::string& schedule,
        Place place);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  // Waits for its end, and brings that about once it has run for `limit`, at `deadline`, or after a signal to stop.
  void finish(Clock::duration limit = Clock::duration::max(), Clock::time_point deadline = Clock::time_point::max());

  // The signal that has asked this process to end while it waited for a trial, or zero.
  static int stop_signal() { return stop_signal_; }

  // The rest are for a trial that has finished.
  End end() const { return end_; }
  const findings::Outcome& outcome() const { return result_->outcome; }
  Clock::duration duration() const { return result_->ended_at - started_at_; }
  const Journal& journal() const { return journal_; }
  void read_into(findings::Collection& collection) const { run_.read_into(collection); }
  void show_output() const;

 private:
  // In memory that the watching process shares.
  struct Result {
    findings::Outcome outcome;
    Clock::time_point ended_at;
  };

  [[noreturn]] void watch(const findings::Run& run) const;
  bool has_ended() const;

  static inline int stop_signal_ = 0;

  findings::CheckedRun run_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_;  // null in front
  std::shared_ptr<Result> result_;
  Clock::time_point started_at_ = Clock::now();
  pid_t watcher_ = 0;
  End end_ = End::kByItself;
  Journal journal_;
};

}  // namespace omnisan::exploration
