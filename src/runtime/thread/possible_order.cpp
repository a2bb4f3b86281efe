#include "thread/possible_order.h"

#include "thread/crossings.h"
#include "thread/registry.h"

namespace omnisan {
namespace {

using Time = Epoch;

// When one slot's epochs came into a passage.
class alignas(64) Arrivals {
 public:
  struct Reach {
    Epoch epoch;
    const char* library;
  };

  void add(Time time, Epoch epoch, const char* library) {
    const Locked locked(lock_);
    if (library != nullptr) library_ = library;
    // Another thread has brought a later time meanwhile.
    for (; count_ != 0 && steps_[count_ - 1].time >= time; --count_) epoch = std::max(epoch, steps_[count_ - 1].epoch);
    if (count_ != 0 && steps_[count_ - 1].epoch >= epoch) return;
    if (count_ == std::size(steps_)) {
      steps_[1].time = steps_[0].time;
      std::shift_left(steps_, steps_ + count_--, 1);
    }
    steps_[count_++] = {time, epoch};
  }

  Reach at(Time time) {
    const Locked locked(lock_);
    usize earlier = count_;
    while (earlier != 0 && steps_[earlier - 1].time > time) --earlier;
    return {earlier != 0 ? steps_[earlier - 1].epoch : 0, library_};
  }

 private:
  struct Step {
    Time time;
    Epoch epoch;
  };

  SpinLock<LockRank::kArrivals> lock_;
  u8 count_ OMNISAN_GUARDED_BY(lock_) = 0;
  const char* library_ OMNISAN_GUARDED_BY(lock_) = nullptr;  // that was called last
  Step steps_[6] OMNISAN_GUARDED_BY(lock_) = {};             // rising in both fields
};

class Passage {
 public:
  void go_in(Thread& thread, const VectorClock& clock, const char* library) {
    Crossings& mine = crossings[thread];
    VectorClock& given = mine.given[name()];
    Time time = 0;
    clock.for_each_later_than(given, [&](Slot slot, Epoch epoch) {
      if (slot + 1 == slot_after_.load(std::memory_order_relaxed)) return;
      if (time == 0) time = next_time(mine.next_is_exact(thread));
      arrivals_[slot].add(time, epoch, library);
    });
    given.join(clock);
  }

  void come_out(Thread& thread, const char* library) {
    const Time time = present().load(std::memory_order_relaxed);
    if (time == 0 || time == time_in(thread.clock)) return;
    if (library != nullptr) last_library_.store(library, std::memory_order_relaxed);
    if (slot_after_.load(std::memory_order_acquire) == 0) thread_registry.reserve_slot(slot_after_);
    if (const std::optional<Slot> own = slot()) thread.clock.set(*own, time);
  }

  bool has_news_for(const Thread& thread) const {
    return present().load(std::memory_order_relaxed) != time_in(thread.clock);
  }

  // It gets one when the first thread comes out of it.
  std::optional<Slot> slot() const {
    const u32 after = slot_after_.load(std::memory_order_acquire);
    return after != 0 ? std::optional<Slot>(after - 1) : std::nullopt;
  }

  Time time_in(const VectorClock& clock) const {
    const std::optional<Slot> own = slot();
    return own ? clock[*own] : 0;
  }

  Arrivals::Reach reach(Time time, Slot of) {
    if (time == 0) return {};
    const Arrivals::Reach found = arrivals_[of].at(time);
    return {found.epoch, found.library != nullptr ? found.library : last_library_.load(std::memory_order_relaxed)};
  }

 private:
  usize name() const;
  std::atomic<Time>& present() const { return passage_times[name()]; }

  Time next_time(bool exact) {
    const Time now = present().load();
    return (exact || now == 0) && now < HotWord::kLastEpoch ? present().fetch_add(1) + 1 : now;
  }

  std::atomic<u32> slot_after_{0};
  std::atomic<const char*> last_library_{nullptr};  // that a thread came out of
  Arrivals arrivals_[HotWord::kSlotCount];
};

OMNISAN_GLOBAL Passage passages[kPassageCount];

usize Passage::name() const { return this - passages; }

bool is_exposed(uptr address) {
  const uptr granule = address / kExposedGranule;
  return place_of_granule(granule).load() == granule || place_of_granule(granule - 1).load() == granule - 1;
}

constinit std::atomic<bool> has_released{false};

void start_watching_atomics() {
  if (atomics_watch.load(std::memory_order_relaxed) != AtomicsWatch::kOn) atomics_watch = AtomicsWatch::kOn;
}

// Releases before this were not put into the passage, so all that any thread has done stands in for them.
OMNISAN_NOINLINE void meet_atomic_code(Thread& thread) {
  start_watching_atomics();
  if (has_run_atomic_code.exchange(true) || !has_released) return;
  VectorClock everything;
  thread_registry.add_everything_to(everything);
  passages[kAnyRelease].go_in(thread, everything, nullptr);
}

}  // namespace

void give_possible_order(Thread& thread, const ForeignCode& code) {
  if (code.has_atomics && !has_run_atomic_code.load(std::memory_order_relaxed)) meet_atomic_code(thread);
  if (!thread.synchronizes()) return;
  passages[code.has_atomics ? kAtomicCode : kPlainCode].go_in(thread, thread.clock, code.library);
}

void take_possible_order(Thread& thread, const ForeignCode& code) {
  if (code.has_atomics && !has_run_atomic_code.load(std::memory_order_relaxed)) meet_atomic_code(thread);
  if (!thread.synchronizes()) return;
  if (code.has_atomics) passages[kAtomicCode].come_out(thread, code.library);
  passages[code.has_atomics ? kAnyRelease : kExposedRelease].come_out(thread, code.library);
}

void come_out_of(Thread& thread, const ForeignCode& code) {
  const u64 moves = passage_moves();
  take_possible_order(thread, code);
  if (!thread.synchronizes()) return;
  Crossings& mine = crossings[thread];
  mine.adopt(thread);
  mine.moves_taken[code.has_atomics] = moves;
  // What the thread does from now on was not done before it went in.
  if (code.has_atomics && mine.next_is_exact(thread)) thread.start_next_epoch();
}

Range expose(uptr pointer) {
  if (!needs_exposing(pointer)) return {};
  const uptr granule = pointer / kExposedGranule;
  place_of_granule(granule) = granule;
  start_watching_atomics();
  return has_released ? Range{granule * kExposedGranule, (granule + 2) * kExposedGranule} : Range{};
}

void offer_release(Thread& thread, const VectorClock& released) {
  passages[kExposedRelease].go_in(thread, released, nullptr);
}

void watch_release(Thread& thread, uptr address) {
  if (!has_released.load(std::memory_order_relaxed)) has_released = true;
  AtomicsWatch watch = AtomicsWatch::kNothingReleased;
  if (atomics_watch.load() == watch && atomics_watch.compare_exchange_strong(watch, AtomicsWatch::kIdle)) return;
  if (has_run_atomic_code) passages[kAnyRelease].go_in(thread, thread.clock, nullptr);
  if (is_exposed(address)) offer_release(thread, thread.clock);
}

void watch_acquire(Thread& thread, uptr address) {
  passages[kAtomicCode].come_out(thread, nullptr);
  if (is_exposed(address)) passages[kPlainCode].come_out(thread, nullptr);
}

bool has_news_from_atomic_code(const Thread& thread) { return passages[kAtomicCode].has_news_for(thread); }

const char* possible_orderer(Thread& thread, HotWord access) {
  if (access.owner() == thread.met_while_held) return nullptr;
  Time times[kPassageCount];
  for (usize name = 0; name < kPassageCount; ++name) times[name] = passages[name].time_in(thread.clock);
  // A chain may lead through several passages.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (usize name = 0; name < kPassageCount; ++name) {
      const Arrivals::Reach reach = passages[name].reach(times[name], access.slot());
      if (reach.epoch >= access.epoch()) return reach.library;
      for (usize earlier = 0; earlier < kPassageCount; ++earlier) {
        const std::optional<Slot> slot = passages[earlier].slot();
        const Time time = slot ? passages[name].reach(times[name], *slot).epoch : 0;
        has_grown |= time > times[earlier];
        times[earlier] = std::max(times[earlier], time);
      }
    }
  }
  return nullptr;
}

}  // namespace omnisan
