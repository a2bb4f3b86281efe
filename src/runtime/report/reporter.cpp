#include "report/reporter.h"

#include <csignal>

#include "base/containers/hash_map.h"
#include "base/log.h"
#include "base/own_code.h"
#include "base/spin_lock.h"
#include "report/delivery.h"
#include "report/host.h"
#include "report/identity/told_bugs.h"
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
constinit SpinLock<LockRank::kPrinting> printing;
OMNISAN_GLOBAL ToldBugs told_bugs OMNISAN_GUARDED_BY(printing);
constinit std::atomic<void (*)()> death_callback{nullptr};
constinit std::atomic<int> dying_thread{0};
constinit std::atomic<bool> is_status_given{false};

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

bool is_hosts_own(const Finding& finding) { return surroundings.is_hosted && !involves_instrumented_module(finding); }

// The summary line is left in `summary` if the program wants it.
void print_report(const Finding& finding, Writer& summary) {
  Text text;
  write_report(text, finding);
  const bool program_takes_summary = !is_runtime_code(address_of(&__sanitizer_report_error_summary));
  write_summary(program_takes_summary ? summary : text, finding);
  if (!program_takes_summary) text << '\n';
  write_log(text.view());
}

void print_further_place(const Finding& finding, u64 number) {
  constexpr u64 kMostNotes = 10;
  Text note;
  if (number <= kMostNotes) write_further_place_note(note, finding);
  if (number == kMostNotes + 1) write_end_of_notes(note, finding);
  write_log(note.view());
}

// Returns true if it has printed a whole report.
bool tell(const Finding& finding, Writer& summary) {
  const bool is_unconfirmed = finding.unconfirmed_by != nullptr && !options.report_unconfirmed_races;
  Delivery delivery(!is_unconfirmed);
  if (is_hosts_own(finding)) return false;
  const Locked locked(printing);
  Suppression* suppression = find_suppression(finding);
  if (suppression != nullptr) ++suppression->uses;
  // Each leak check tells all that it finds, and has merged what belongs together.
  const bool is_leak = finding.kind == Kind::kLeak;
  const Identity identity = identity_of(finding);
  if (!is_leak && !told_bugs.add_place(finding, identity, address_of(suppression))) return false;

  Verdict verdict{
      .fingerprints = fingerprints_of(finding), .suppression = suppression, .is_unconfirmed = is_unconfirmed};
  u64 earlier_places = 0;
  if (suppression == nullptr && !is_leak) {
    const ToldBugs::Bug& bug = told_bugs.add_to_bug(finding, identity, verdict.fingerprints);
    earlier_places = bug.places - 1;
    if (earlier_places != 0) verdict.repeat_of = bug.fingerprints;
  }
  delivery.send(finding, verdict);
  if (suppression != nullptr) return false;
  if (is_unconfirmed) {
    if (earlier_places == 0) unconfirmed_races.add(finding);
    return false;
  }
  note_finding_for_status(finding.kind);
  earlier_places == 0 ? print_report(finding, summary) : print_further_place(finding, earlier_places);
  return earlier_places == 0;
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
  if (!tell(finding, summary)) return;
  if (!summary.view().empty()) __sanitizer_report_error_summary(summary.c_str());
  if (after_report != nullptr) after_report(finding);
  __omnisan_on_finding();
  // Leaks come as one batch, all of which is told.
  if (options.halt_on_error && finding.kind != Kind::kLeak) exit_after_finding();
  if (is_status_given && exit_status_for(-1) != -1) exit_after_finding();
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

void settle_reports() { wait_for_deliveries(); }

int close_reports(int own_status) {
  is_status_given = exit_status_for(-1) == -1;
  settle_reports();
  return exit_status_for(own_status);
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
