#include "report/exit_status.h"

#include "base/system_call.h"
#include "options/options.h"

namespace omnisan {
namespace {

// A child of fork does not answer for its parent's findings. A child of vfork shares this memory, so it has to leave
// its parent's entry alone.
constinit std::atomic<int> failing_processes[2] = {};

// A bit for each kind.
constinit u64 kinds_without_status = 0;

bool is_failing() {
  const auto is_own = [](int process) { return process != 0 && process == process_id(); };
  return is_own(failing_processes[0]) || is_own(failing_processes[1]);
}

bool is_found_by(std::string_view tool, Kind kind) {
  switch (kind) {
    case Kind::kDataRace:
    case Kind::kLockOrderInversion:
    case Kind::kMutexMisuse:
    case Kind::kDeadlock:
    case Kind::kThreadLeak:
    case Kind::kThreadMisuse:
    case Kind::kSignalUnsafeCall:
    case Kind::kSignalSpoilsErrno: return tool == "tsan";
    case Kind::kUninitialized: return tool == "msan";
    case Kind::kUndefinedBehavior: return tool == "ubsan";
    case Kind::kLeak: return tool == "lsan" || tool == "asan";
    default: return tool == "asan";
  }
}

}  // namespace

void note_finding_for_status(Kind kind) {
  if ((kinds_without_status >> static_cast<unsigned>(kind) & 1) != 0 || is_failing()) return;
  const int first = failing_processes[0];
  failing_processes[first != 0 && first == kernel::getppid() ? 1 : 0] = process_id();
}

void set_tool_decides_status(std::string_view tool, bool decides) {
#define KIND(constant, name) Kind::constant,
  for (const Kind kind : {OMNISAN_KINDS(KIND)}) {
    const u64 bit = u64{1} << static_cast<unsigned>(kind);
    if (tool == "omnisan" || is_found_by(tool, kind))
      kinds_without_status = decides ? kinds_without_status & ~bit : kinds_without_status | bit;
  }
#undef KIND
}

int exit_status_for(int own_status) {
  return is_failing() && options.exitcode != 0 ? static_cast<int>(options.exitcode) : own_status;
}

}  // namespace omnisan
