#include "explore/suspects.h"

#include "base/containers/hash_map.h"
#include "base/mapping.h"
#include "explore/journal.h"
#include "explore/places.h"
#include "heap/frames.h"
#include "platform/linux/clocks.h"

namespace omnisan::explore {
namespace {

// The processor's own count, which is much quicker to read than a clock.
u64 ticks_now() { return __builtin_readcyclecounter(); }

// One step on one word.
struct Touch {
  bool is_locked() const { return locks != 0; }
  Arrival arrival() const { return {stack, number, step}; }
  // The last point before it at which the thread held no lock.
  Arrival entrance() const { return {entrance_stack, entrance_number, entrance_step}; }

  u64 owner;  // zero if there is no step
  u64 ticks;  // at its entrance
  StackId stack;
  u32 number;
  StackId entrance_stack;
  u32 entrance_number;
  u32 locks;      // a bit for each, by a hash
  u8 outer_lock;  // the hash of the one at its entrance, or zero
  Step step;
  Step entrance_step;
  ByteMask bytes;
};

// It is read and written without a lock. A torn step makes at worst a suspect that is never reached.
struct alignas(128) WordSteps {
  uptr word;
  Touch change;
  Touch uses[2];  // the latest, and the latest by another thread
};
static_assert(sizeof(WordSteps) == 128);

constexpr usize kWordsKept = 1 << 18;
constinit WordSteps* word_steps = nullptr;

// Neighbours stay together.
WordSteps& steps_for(uptr word) { return word_steps[(word / 8 + hash_mix(word / kPageSize) * 32) % kWordsKept]; }

struct Seeker {
  bool is_first_of(u64 epochs) {
    return std::exchange(paired_epochs[epochs % std::size(paired_epochs)], epochs) != epochs;
  }

  VectorClock firm;
  Event entrance;
  u64 entrance_ticks = 0;
  // Hashes of the pairs of epochs that have given a suspect. One is enough to put two epochs in the other order.
  u64 paired_epochs[64] = {};
  // Hashes of pairs of stacks, with the logarithm of their least gap in the low byte.
  u64 known_pairs[1024] = {};
};

constinit PerThread<Seeker> seekers;
constinit u64 first_ticks = 0;
constinit u64 first_microseconds = 0;

struct Nesting {
  Arrival inner;
  ThreadId thread = kNoThread;
  u64 ticks = 0;
};

constinit SpinLock<LockRank::kExploration> suspects_lock;
OMNISAN_GLOBAL HashMap<u64> least_gaps OMNISAN_GUARDED_BY(suspects_lock);    // by the two points
OMNISAN_GLOBAL HashMap<Nesting> nestings OMNISAN_GUARDED_BY(suspects_lock);  // by the outer and the inner lock

u64 microseconds_in(u64 ticks) {
  const auto share = static_cast<double>(ticks) / static_cast<double>(ticks_now() - first_ticks);
  return static_cast<u64>(share * static_cast<double>(microseconds_now() - first_microseconds)) + 1;
}

// A pair is told again when its steps come much closer, since that is when they are easiest to swap.
void add_suspect(Seeker& seeker, Mark reason, Arrival held, std::optional<Arrival> until, u64 gap_ticks) {
  constexpr usize kMostSuspects = 20'000;
  const u64 key = hash_mix(hash_mix(held.stack, until ? until->stack : 0), static_cast<u8>(reason)) << 8;
  const u64 gap_log = std::bit_width(gap_ticks);
  u64& known = seeker.known_pairs[(key >> 8) % std::size(seeker.known_pairs)];
  if (known - key < 256 && known - key < gap_log + 2) return;
  known = key + gap_log;

  const schedule::Hold hold{.at = point_of(held),
                            .until = until ? point_of(*until) : schedule::Point{},
                            .from = held.number,
                            .limit = microseconds_in(gap_ticks)};
  const auto hash_of = [](schedule::Point point) {
    return hash_mix(address_of(std::to_address(point.place.begin())), static_cast<u8>(point.step));
  };
  {
    const Locked locked(suspects_lock);
    if (least_gaps.size() >= kMostSuspects) return tell_once(Mark::kTooManySuspects);
    u64& least = least_gaps[hash_mix(hash_mix(hash_of(hold.at), hash_of(hold.until)), static_cast<u8>(reason)) | 1];
    if (least != 0 && least <= 4 * hold.limit) return;
    least = hold.limit;
  }
  tell(reason, hold);
}

Mark reason_for(const Thread& thread, const Touch& earlier, const Touch& later) {
  const bool has_plain_side = is_plain(earlier.step) || is_plain(later.step);
  // A step that destroys a lock or the like counts as a write to it.
  const bool ends_object = later.step == Step::kFree || (later.step == Step::kWrite && !is_access(earlier.step));
  if (ends_object) return Mark::kUseAndFree;
  if (has_plain_side && !thread.clock.has_seen({earlier.owner})) return Mark::kUnordered;
  if (later.step == Step::kNotify && earlier.step == Step::kWait) return Mark::kWaitAndNotification;
  if ((earlier.locks & later.locks) != 0) return Mark::kCommonLock;
  return has_plain_side ? Mark::kNoCommonLock : Mark::kAtomics;
}

void compare(Thread& thread, Seeker& seeker, const Touch& earlier, const Touch& later) {
  if (earlier.owner == 0 || HotWord{earlier.owner}.slot() == thread.slot() || (earlier.bytes & later.bytes) == 0)
    return;
  if (!conflict(earlier.step, later.step) || seeker.firm.has_seen({earlier.owner})) return;
  const Mark reason = reason_for(thread, earlier, later);
  const u64 epochs = hash_mix(hash_mix(earlier.owner, later.owner),
                              static_cast<u8>(reason) + earlier.entrance_stack * u64{earlier.is_locked()});
  if (!seeker.is_first_of(epochs)) return;

  const u64 gap = std::max(ticks_now(), earlier.ticks) - earlier.ticks;
  // Only two accesses that meet confirm a race. And a notification without the mutex may fall just before the wait.
  const bool has_common_lock = (earlier.locks & later.locks) != 0;
  if (reason == Mark::kUnordered || (reason == Mark::kWaitAndNotification && !has_common_lock))
    add_suspect(seeker, reason, earlier.arrival(), later.arrival(), gap);
  if (reason == Mark::kUnordered) return;
  // All that two critical sections of one lock do is one suspect.
  const bool is_one_lock =
      earlier.outer_lock != 0 && earlier.outer_lock == later.outer_lock && later.step != Step::kFree;
  add_suspect(seeker, reason, earlier.entrance(), is_one_lock ? later.entrance() : later.arrival(), gap);
}

Touch touch_for(const Thread& thread, const Seeker& seeker, const Event& event) {
  u32 locks = 0;
  for (const Hold& hold : thread.holds) locks |= 1U << hash_mix(hold.address) % 32;
  // A kind of lock that is not announced has no entrance.
  const bool has_entrance = !thread.holds.empty() && thread.holds[0].address == seeker.entrance.range.begin;
  const Arrival entrance = has_entrance ? seeker.entrance.arrival : event.arrival;
  return {.owner = thread.owner,
          .ticks = has_entrance ? seeker.entrance_ticks : ticks_now(),
          .stack = event.arrival.stack,
          .number = event.arrival.number,
          .entrance_stack = entrance.stack,
          .entrance_number = entrance.number,
          .locks = locks,
          .outer_lock = static_cast<u8>(has_entrance ? hash_mix(thread.holds[0].address) % 255 + 1 : 0),
          .step = event.arrival.step,
          .entrance_step = entrance.step};
}

// Nothing announces the end of a local variable, so the thread is simply held while the owner runs on.
void suspect_others_local(const Thread& thread, Seeker& seeker, uptr address, const Touch& touch) {
  constexpr u64 kTicksToReturn = 1 << 22;
  if (!kStackFrames.contains(address) || frame_header(frame_around(address).begin).thread == thread.id) return;
  if (seeker.is_first_of(hash_mix(touch.owner)))
    add_suspect(seeker, Mark::kOthersLocal, touch.entrance(), {}, kTicksToReturn);
}

void add_touch(WordSteps& steps, const Touch& touch) {
  if (touch.step == Step::kFree) {
    steps.word = 0;
  } else if (changes(touch.step)) {
    steps.change = touch;
  } else {
    if (HotWord{steps.uses[0].owner}.slot() != HotWord{touch.owner}.slot()) steps.uses[1] = steps.uses[0];
    steps.uses[0] = touch;
  }
}

}  // namespace

void start_suspects() {
  word_steps = static_cast<WordSteps*>(map_pages(kWordsKept * sizeof(WordSteps), "the search for suspects"));
  first_ticks = ticks_now();
  first_microseconds = microseconds_now();
}

VectorClock& firm_clock(const Thread& thread) { return seekers[thread].firm; }

void note_lock_step(Thread& thread, const Event& event) {
  constexpr usize kMostNestings = 1 << 16;
  Seeker& seeker = seekers[thread];
  if (thread.holds.empty()) {
    seeker.entrance = event;
    seeker.entrance_ticks = ticks_now();
    return;
  }
  const uptr outer = thread.holds.back().address;
  const uptr inner = event.range.begin;
  Nesting opposite;
  {
    const Locked locked(suspects_lock);
    if (const Nesting* found = nestings.find(hash_mix(inner, outer) | 1)) opposite = *found;
    if (nestings.size() < kMostNestings) nestings[hash_mix(outer, inner) | 1] = {event.arrival, thread.id, ticks_now()};
  }
  if (opposite.thread != kNoThread && opposite.thread != thread.id && outer != inner)
    add_suspect(seeker, Mark::kLockCycle, opposite.inner, event.arrival, ticks_now() - opposite.ticks);
}

void seek_suspects(Thread& thread, const Event& event) {
  constexpr usize kBytesOfAccess = 32;
  constexpr usize kBytesOfFree = 4 * kKiB;
  Seeker& seeker = seekers[thread];
  Touch touch = touch_for(thread, seeker, event);
  suspect_others_local(thread, seeker, event.range.begin, touch);
  const bool frees = touch.step == Step::kFree;
  const Range range{event.range.begin,
                    std::min(event.range.end, event.range.begin + (frees ? kBytesOfFree : kBytesOfAccess))};
  for (uptr word = round_down(range.begin, 8); word < range.end; word += 8) {
    WordSteps& steps = steps_for(word);
    touch.bytes = bytes_in_range(word, range);
    if (steps.word == word) {
      for (const Touch& earlier : {steps.change, steps.uses[0], steps.uses[1]}) compare(thread, seeker, earlier, touch);
    } else if (frees) {
      continue;
    } else {
      steps = {.word = word};
    }
    add_touch(steps, touch);
  }
}

}  // namespace omnisan::explore
