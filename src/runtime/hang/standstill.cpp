#include "hang/standstill.h"

#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "base/log.h"
#include "base/process_maps.h"
#include "base/tasks.h"
#include "hang/hang_report.h"
#include "platform/glibc/threads.h"
#include "platform/linux/clocks.h"
#include "report/text/hang_notes.h"
#include "thread/registry.h"
#include "thread/waits.h"

namespace omnisan {
namespace {

// One thread, as a look finds it.
struct Sighting {
  int kernel_id;
  const WaitMark* renewing;  // null unless it wakes now and then to renew its wait
  u64 progress;              // its wait's serial if it does, and otherwise its processor time
  u64 renewals;
};

using Sightings = Vector<Sighting>;

Sighting sighting_of(int kernel_id, const WaitMark* renewing) {
  return {kernel_id, renewing, renewing != nullptr ? renewing->serial.load() : processor_nanoseconds_of(kernel_id)};
}

// It opens no file, so it is what a program that runs pays for.
Sightings sight_known_threads(const Thread* lookout) {
  Sightings all;
  thread_registry.for_each([&](const Thread& thread) {
    const WaitMark* mark = wait_marks.find(thread);
    const bool renews = mark != nullptr && mark->is_waiting() && (mark->wait.is_sliced() || &thread == lookout);
    all.push_back({.kernel_id = thread.kernel_id, .renewing = renews ? mark : nullptr});
  });
  for (Sighting& thread : all) thread = sighting_of(thread.kernel_id, thread.renewing);
  return all;
}

bool have_same_progress(const Sightings& before, const Sightings& after) {
  return std::ranges::equal(before, after, [](const Sighting& one, const Sighting& other) {
    return one.kernel_id == other.kernel_id && one.renewing == other.renewing && one.progress == other.progress;
  });
}

// The first renewal may end a slice that began before the sighting.
bool has_waited_in_vain(const Sighting& thread) {
  return thread.renewing == nullptr || thread.renewing->renewals >= thread.renewals + 2;
}

bool lie_in_private_memory(std::span<const uptr> addresses) {
  if (addresses.empty()) return true;
  usize found = 0;
  for_each_process_mapping([&](const ProcessMapping& mapping) {
    if (!mapping.is_shared)
      found += std::ranges::count_if(addresses, [&](uptr at) { return mapping.range.contains(at); });
  });
  return found == addresses.size();
}

// Whether only a thread of this process can end its wait, provided that what it adds to `open_words` is private.
bool is_stuck(int kernel_id, const WaitMark* mark, Vector<uptr>& open_words) {
  if (mark != nullptr && mark->wait.is_sliced()) {
    if (mark->wait.kind == Wait::Kind::kLock) open_words.push_back(mark->wait.object);
    return mark->is_waiting();
  }
  const std::optional<FutexWait> futex =
      mark != nullptr ? mark->futex : FutexWait::endless(call_of_task(kernel_id).call);
  if (futex && !futex->is_private) open_words.push_back(futex->address);
  return futex.has_value();
}

// Empty unless every thread that the kernel lists is stuck.
Sightings sight_stuck_tasks(const Sightings& known) {
  Sightings all;
  Vector<uptr> open_words;
  bool are_stuck = true;
  for_each_task([&](int kernel_id) {
    if (!are_stuck) return;
    const Sighting* met = std::ranges::find(known, kernel_id, &Sighting::kernel_id);
    const WaitMark* renewing = met != known.end() ? met->renewing : nullptr;
    // The main thread stays listed after its end. Any other that has just ended may have started one more.
    are_stuck =
        (kernel_id == process_id() && TaskStatus(kernel_id).has_ended()) || is_stuck(kernel_id, renewing, open_words);
    all.push_back(sighting_of(kernel_id, renewing));
  });
  // Renewals count from the moment at which all the others are known to sleep.
  for (Sighting& task : all) task.renewals = task.renewing != nullptr ? task.renewing->renewals.load() : 0;
  // /proc may be that of another PID namespace.
  const bool lists_us = std::ranges::count(all, kernel_thread_id(), &Sighting::kernel_id) != 0;
  return are_stuck && lists_us && lie_in_private_memory(open_words) ? all : Sightings{};
}

// The lowest signal from outside for which the program has a handler, or zero.
int handled_signal() {
  u64 handled = TaskStatus(kernel_thread_id()).handled_signals();
  for (const int own :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, glibc::kCancelSignal, glibc::kSetIdSignal})
    handled &= ~(u64{1} << (own - 1));
  return handled != 0 ? std::countr_zero(handled) + 1 : 0;
}

// One that was made by clone may share all of our memory.
bool has_child_process() {
  siginfo_t info{};
  return kernel::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL, nullptr) != -ECHILD;
}

class Looks {
 public:
  void look(Thread& self, const Thread* lookout) {
    constexpr u64 kLeastInterval = 200'000;
    const u64 now = microseconds_now();
    if (has_given_note_ || now - last_look_ < kLeastInterval) return;
    last_look_ = now;

    Sightings known = sight_known_threads(lookout);
    if (!have_same_progress(known_, known)) {
      known_ = std::move(known);
      stuck_.clear();
      still_looks_ = 0;
    } else if (stuck_.empty()) {
      // A program that idles in another kind of call is looked at ever more rarely.
      if (std::has_single_bit(++still_looks_)) stuck_ = sight_stuck_tasks(known);
    } else if (std::ranges::all_of(stuck_, has_waited_in_vain)) {
      if (have_same_progress(std::exchange(stuck_, {}), sight_stuck_tasks(known)) &&
          have_same_progress(known, sight_known_threads(lookout)))
        conclude(self);
      still_looks_ = 0;
    }
  }

 private:
  void conclude(Thread& self) {
    const int signal = handled_signal();
    if (signal == 0 && !has_child_process()) return report_hang(self);
    has_given_note_ = true;
    Text note;
    write_standstill_note(note, signal);
    write_log(note.view());
  }

  u64 last_look_ = 0;
  Sightings known_;
  u64 still_looks_ = 0;
  Sightings stuck_;
  bool has_given_note_ = false;
};

// Nobody waits for its turn, so this is no lock with a rank.
constinit std::atomic<bool> is_looking{false};
OMNISAN_GLOBAL Looks looks;

}  // namespace

void look_for_standstill(Thread& self, const Thread* lookout) {
  if (is_looking.exchange(true)) return;
  looks.look(self, lookout);
  is_looking = false;
}

void forget_standstill() { looks = {}; }

}  // namespace omnisan
