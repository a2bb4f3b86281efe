#include "report/reporter.h"

#include "base/hash_map.h"
#include "base/spin_lock.h"
#include "report/location.h"
#include "report/log.h"
#include "report/options.h"
#include "report/text_report.h"

// Called after each report, as a place for a debugger's breakpoint.
OMNISAN_EXPORT OMNISAN_NOINLINE void __omnisan_on_finding() { asm volatile(""); }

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
  SpinLock lock_;
  HashMap<bool> keys_;
};

OMNISAN_GLOBAL KeySet occurrences;
OMNISAN_GLOBAL KeySet source_lines;
OMNISAN_GLOBAL KeySet subjects;
constinit SpinLock printing;
// A child of fork or vfork does not answer for its parent's findings.
constinit std::atomic<int> process_with_findings{0};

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

}  // namespace

bool is_first_occurrence(Kind kind, u64 key) { return occurrences.add(kind, key); }

void report(const Finding& finding) {
  const Locked locked(printing);
  // The leak check has grouped its findings already, by their whole stacks.
  if (finding.kind != Kind::kLeak && !source_lines.add(finding.kind, source_lines_of(finding))) return;
  process_with_findings.store(process_id(), std::memory_order_relaxed);
  Text text;
  if (finding.subject != 0 && !subjects.add(finding.kind, subject_of(finding))) {
    write_repeat_note(text, finding);
    return write_log(text.view());
  }
  write_report(text, finding);
  write_log(text.view());
  __omnisan_on_finding();
  if (options.halt_on_error) exit_process(exit_status_for(1));
}

int exit_status_for(int own_status) {
  const int process = process_with_findings.load(std::memory_order_relaxed);
  return process != 0 && process == process_id() && options.exitcode != 0 ? static_cast<int>(options.exitcode)
                                                                          : own_status;
}

void exit_after_finding() { exit_process(exit_status_for(1)); }

}  // namespace omnisan
