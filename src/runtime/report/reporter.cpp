#include "report/reporter.h"

#include <csignal>

#include "base/containers/hash_map.h"
#include "base/log.h"
#include "base/spin_lock.h"
#include "report/host.h"
#include "report/json_record.h"
#include "report/location.h"
#include "report/startup.h"
#include "report/suppressions.h"
#include "report/text/notes.h"
#include "report/text/text_report.h"

// A program may define its own, which then takes the last line of each report.
OMNISAN_EXPORT __attribute__((weak)) void __sanitizer_report_error_summary(const char* summary) {
  omnisan::Text line;
  omnisan::write_log((line << summary << '\n').view());
}

// Called after each report, as a place for a debugger's breakpoint.
OMNISAN_EXPORT OMNISAN_NOINLINE void __omnisan_on_finding() { omnisan::keep_calls(); }

namespace omnisan {
namespace {

class KeySet {
 public:
  // True if the key is new.
  bool add(Kind kind, u64 key) {
    const Locked locked(lock_);
    return !std::exchange(keys_[hash_mix(key, static_cast<u64>(kind)) | 1], true);
  }

 private:
  SpinLock<LockRank::kReportedKeys> lock_;
  HashMap<bool> keys_ OMNISAN_GUARDED_BY(lock_);
};

OMNISAN_GLOBAL KeySet occurrences;
OMNISAN_GLOBAL KeySet source_lines;
OMNISAN_GLOBAL KeySet suppressed_lines;
constinit SpinLock<LockRank::kPrinting> printing;
OMNISAN_GLOBAL HashMap<Fingerprint> first_of_subject OMNISAN_GUARDED_BY(printing);
constinit std::atomic<void (*)()> death_callback{nullptr};
constinit std::atomic<int> dying_thread{0};
// A child of fork or vfork does not answer for its parent's findings.
constinit std::atomic<int> process_with_findings{0};

// Gives the first few unconfirmed races of a process a note each, and counts the rest.
class UnconfirmedRaces {
 public:
  void add(const Finding& race) {
    if (std::exchange(process_, process_id()) != process_id()) count_ = 0;
    if (++count_ > kMostNotes) return;
    Text note;
    write_unconfirmed_note(note, race);
    write_log(note.view());
  }

  void finish() const {
    if (process_ != process_id() || count_ <= kMostNotes) return;
    Text note;
    write_unconfirmed_count(note, count_ - kMostNotes);
    write_log(note.view());
  }

 private:
  static constexpr u64 kMostNotes = 5;

  int process_ = 0;
  std::atomic<u64> count_ = 0;
};

constinit UnconfirmedRaces unconfirmed_races;

// The lines that tell one bug from another: where it happened, and where its memory came from. A sum, because the
// two sides of a race come in either order.
u64 source_lines_of(const Finding& finding) {
  u64 sum = 0;
  for (const Evidence& piece : finding.evidence) {
    const bool is_source = piece.role == Role::kHeapBlock || piece.role == Role::kHeapOrigin;
    const bool is_variable = piece.role == Role::kLocalVariable || piece.role == Role::kVariableOrigin;
    if (&piece == finding.evidence.begin() || piece.role == Role::kEarlierAccess || piece.role == Role::kLockOrdered) {
      sum += location_of(piece.stack).line;
    } else if (finding.kind != Kind::kDataRace && is_source) {
      sum += hash_mix(location_of(piece.stack).line);
    } else if (finding.kind != Kind::kDataRace && is_variable) {
      sum += hash_mix(piece.line, static_cast<u8>(piece.name[0]));
    }
  }
  return sum;
}

// One race or one early free shows wherever the memory is touched. But a block may well be overrun, or left partly
// unset, by two different mistakes, so those count as one only within a function.
u64 subject_of(const Finding& finding) {
  if (finding.kind == Kind::kDataRace || finding.kind == Kind::kUseAfterFree) return finding.subject;
  return hash_mix(finding.subject, location_of(finding.evidence[0].stack).function);
}

u64 call_path_of(const Finding& finding) {
  const Stack& stack = finding.evidence[0].stack;
  u64 path = location_of(stack).line;
  for (usize index = 1; index < stack.size(); ++index) path = hash_mix(stack[index], path);
  return path;
}

bool is_hosts_own(const Finding& finding) { return surroundings.is_hosted && !involves_instrumented_module(finding); }

// One write for each finding as it happens, so that a process that is killed has lost nothing.
void record(const Finding& finding, const Verdict& verdict) {
  Text line;
  for (const char* folder : {surroundings.run_folder, surroundings.findings_dir}) {
    if (folder == nullptr) continue;
    if (line.view().empty()) write_json_record(line, finding, verdict);
    Text path;
    path << folder << "/omnisan-" << process_id() << (verdict.is_unconfirmed ? ".unconfirmed" : ".jsonl");
    if (append_to_file(path.c_str(), line.view())) continue;
    Text problem;
    warn((problem << "cannot record a finding in " << path.view()).view());
  }
}

// Returns true if it has printed a whole report. The summary line is then left in `summary` if the program wants it.
bool tell(const Finding& finding, Writer& summary) {
  const Locked locked(printing);
  // An unconfirmed race must not stand in for a confirmed one, even where it is reported.
  const u64 doubt = finding.unconfirmed_by != nullptr ? 1 : 0;
  const bool is_unconfirmed = doubt != 0 && !options.report_unconfirmed_races;
  // The leak check has grouped its findings already, by their whole stacks.
  const auto is_new_in = [&](KeySet& told, u64 detail) {
    return finding.kind == Kind::kLeak || told.add(finding.kind, source_lines_of(finding) + detail + doubt);
  };
  if (Suppression* suppression = find_suppression(finding)) {
    ++suppression->uses;
    if (is_new_in(suppressed_lines, address_of(suppression)))
      record(finding,
             {.fingerprint = fingerprint_of(finding), .suppression = suppression, .is_unconfirmed = is_unconfirmed});
    return false;
  }
  if (!is_new_in(source_lines, 0)) return false;
  if (is_unconfirmed) {
    record(finding, {.fingerprint = fingerprint_of(finding), .is_unconfirmed = true});
    unconfirmed_races.add(finding);
    return false;
  }
  process_with_findings.store(process_id(), std::memory_order_relaxed);

  Verdict verdict{.fingerprint = fingerprint_of(finding)};
  const auto relate_by = [&](u64 key) OMNISAN_REQUIRES(printing) {
    Fingerprint& first = first_of_subject[hash_mix(key + doubt, static_cast<u64>(finding.kind)) | 1];
    if (verdict.repeat_of.value == 0) verdict.repeat_of = first;
    if (first.value == 0) first = verdict.fingerprint;
  };
  if (finding.subject != 0) relate_by(subject_of(finding));
  // A field that its constructor forgets is unset in objects from many places, which then meet in one use. And a
  // line that uses a deleted object goes on to the blocks that it owned.
  if (finding.kind == Kind::kUninitialized || finding.kind == Kind::kUseAfterFree) relate_by(call_path_of(finding));
  record(finding, verdict);
  Text text;
  if (verdict.repeat_of.value != 0) {
    write_repeat_note(text, finding);
  } else {
    write_report(text, finding);
    const bool program_takes_summary = !is_runtime_code(address_of(&__sanitizer_report_error_summary));
    write_summary(program_takes_summary ? summary : text, finding);
    if (!program_takes_summary) text << '\n';
  }
  write_log(text.view());
  return verdict.repeat_of.value == 0;
}

void call_death_callback() {
  if (const auto callback = death_callback.exchange(nullptr)) callback();
}

// Past any handler that the program has installed.
void abort_process() {
  const u64 default_action[4] = {};
  const u64 mask = u64{1} << (SIGABRT - 1);
  kernel::rt_sigaction(SIGABRT, default_action, nullptr, sizeof mask);
  kernel::rt_sigprocmask(SIG_UNBLOCK, &mask, nullptr, sizeof mask);
  kernel::tgkill(process_id(), kernel_thread_id(), SIGABRT);
}

}  // namespace

bool is_first_occurrence(Kind kind, u64 key) { return occurrences.add(kind, key); }

void report(const Finding& finding) {
  Text summary;
  if (is_hosts_own(finding) || !tell(finding, summary)) return;
  if (!summary.view().empty()) __sanitizer_report_error_summary(summary.c_str());
  __omnisan_on_finding();
  // Leaks come as one batch, all of which is told.
  if (options.halt_on_error && finding.kind != Kind::kLeak) exit_after_finding();
}

bool is_suppressed(const Finding& finding) { return is_hosts_own(finding) || find_suppression(finding) != nullptr; }

void set_death_callback(void (*callback)()) { death_callback = callback; }

void finish_reports() {
  unconfirmed_races.finish();
  if (options.print_suppressions) {
    Text text;
    describe_suppressions(text);
    write_log(text.view());
  }
  if (exit_status_for(-1) != -1) call_death_callback();
}

int exit_status_for(int own_status) {
  const int process = process_with_findings.load(std::memory_order_relaxed);
  return process != 0 && process == process_id() && options.exitcode != 0 ? static_cast<int>(options.exitcode)
                                                                          : own_status;
}

void exit_after_finding() {
  // A second thread gives the first one's callback some time, though not for ever: it may hold what that needs.
  int first = 0;
  if (!dying_thread.compare_exchange_strong(first, kernel_thread_id()) && first != kernel_thread_id()) {
    const long patience[2] = {5, 0};
    kernel::nanosleep(patience, nullptr);
  }
  call_death_callback();
  if (options.abort_on_error) abort_process();
  exit_process(exit_status_for(1));
}

}  // namespace omnisan
