#include "explore/explore.h"

#include "address/describe.h"
#include "base/fatal.h"
#include "base/log.h"
#include "explore/handovers.h"
#include "explore/holds.h"
#include "explore/journal.h"
#include "explore/places.h"
#include "explore/suspects.h"
#include "heap/heap.h"
#include "platform/linux/clocks.h"
#include "thread/registry.h"

namespace omnisan {
namespace explore {
namespace {

OMNISAN_GLOBAL Text schedule_text;
OMNISAN_GLOBAL schedule::Schedule plan;

// Keeps the search for suspects to a share of the process's time. A thread that has used up its credit rests: it
// announces only its locks and frees. It gets new credit when time has passed, or when it comes to rare code.
class Credit {
 public:
  bool pays_for(Thread& thread, Arrival arrival) {
    if (steps_ == 0) [[unlikely]]
      renew(thread, arrival);
    if (steps_ == 0) return false;
    --steps_;
    return true;
  }

 private:
  static constexpr u32 kBatch = 2048;
  static constexpr u64 kFreeSteps = 200'000;
  static constexpr u64 kMicrosecondsPerStep = 2;
  static constexpr u64 kFactorWithHolds = 3;    // such a run is slow anyway
  static constexpr u64 kLeastStretch = 50'000;  // so that the threads are awake at the same times
  static constexpr u32 kRareArrivals = 2;
  static constexpr u32 kStepsBetweenAsking = 256;

  void renew(Thread& thread, Arrival arrival) {
    static constinit std::atomic<u64> given{0};
    const bool is_rare = !is_access(arrival.step) && arrival.number <= kRareArrivals;
    if (!is_rare && refusals_ != 0) {
      if (refusals_++ % kStepsBetweenAsking != 0) return;
    }
    const u64 earned = (kFreeSteps + microseconds_on(CLOCK_PROCESS_CPUTIME_ID) / kMicrosecondsPerStep) *
                       (has_holds() ? kFactorWithHolds : 1);
    if (is_rare || given + (refusals_ != 0 ? kLeastStretch : 0) < earned) {
      steps_ = is_rare ? kBatch / 8 : kBatch;
      given += steps_;
      refusals_ = 0;
    } else if (refusals_ == 0) {
      refusals_ = 1;
      tell_once(Mark::kRested);
    }
    if (steps_ != 0) {
      thread.detours |= Thread::kAnnouncing;
    } else if (!has_holds()) {
      thread.detours &= ~Thread::kAnnouncing;
    }
  }

  u32 steps_ = 0;
  u32 refusals_ = 0;
};

constinit PerThread<Credit> credits;

void add_own_epoch(VectorClock& clock, const Thread& thread) { clock.set(thread.slot(), thread.epoch()); }

}  // namespace

void announce(Thread& thread, Step step, Caller caller, Range range) {
  if (thread_registry.seat_count() == 1) return;
  const Event event{count_arrival(thread.stack_id(caller), step), range};
  if (has_holds()) {
    steer(thread, event);
    if (takes_lock(step)) note_taking(thread, event);
  }
  if (!plan.seeks_suspects) return;
  if (takes_lock(step)) note_lock_step(thread, event);
  if (credits[thread].pays_for(thread, event.arrival)) seek_suspects(thread, event);
}

void announce_access(Thread& thread, const Access& access) {
  // An atomic access that comes this way is the use of a condition variable or the like, which has been announced.
  if (!access.wants(kChecksRace) || access.atomic || thread.ignores.accesses != 0) return;
  announce(thread, access.writes() ? Step::kWrite : Step::kRead, access.caller, access.range);
}

void announce_free(Thread& thread, Caller caller, uptr address) {
  const std::optional<Block> block = block_at(address);
  if (block && block->is_live()) announce(thread, Step::kFree, caller, block->range());
}

void announce_exit(Thread& thread) { let_held_thread_finish(thread); }

bool may_hold() { return has_holds(); }

void note_created(Thread& creator, Thread& created) {
  tell_once(Mark::kHasThreads);
  for (Thread* thread : {&creator, &created}) thread->detours |= Thread::kAnnouncing;
  VectorClock& firm = firm_clock(created);
  firm.assign(firm_clock(creator));
  firm.set(creator.slot(), created.clock[creator.slot()]);
}

void note_joined(Thread& joiner, const Thread& joined) {
  firm_clock(joiner).join(firm_clock(joined));
  add_own_epoch(firm_clock(joiner), joined);
}

// This takes in what the others have seen by chance too, of threads that are not at the barrier.
void note_barrier_passed(Thread& thread) { firm_clock(thread).join(thread.clock); }

void forget_other_threads() { forget_holds(); }

}  // namespace explore

void start_exploring(const char* path, bool is_under_run) {
  using namespace explore;
  if (path == nullptr || *path == '\0') return;
  FixedText<1024> problem;
  problem << "cannot follow the schedule " << path << ": ";
  if (!read_file(path, schedule_text)) {
    // A process that outlives its run, or cannot see the run's folder, runs plainly.
    if (is_under_run) return warn((problem << "it cannot be read").view());
    fatal((problem << "it cannot be read").view());
  }
  std::optional<schedule::Schedule> parsed = schedule::parse(schedule_text.view(), problem);
  if (!parsed) fatal(problem.view());
  plan = std::move(*parsed);
  start_journal(plan.journal);
  start_places();
  start_holds(plan);
  if (plan.seeks_suspects) start_suspects();
  add_to_finding = [](Finding& finding) {
    tell_handovers(finding);
    add_holds_to(finding);
  };
  is_exploring = true;
}

}  // namespace omnisan
