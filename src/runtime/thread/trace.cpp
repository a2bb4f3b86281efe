#include "thread/trace.h"

#include "base/mapping.h"
#include "shadow/planes.h"

namespace omnisan {
namespace {

bool remove_newest(Vector<HeldLock>& locks, uptr address) {
  for (usize index = locks.size(); index-- > 0;) {
    if (locks[index].address != address) continue;
    locks.erase(index);
    return true;
  }
  return false;
}

}  // namespace

// Walks through one part, and stops at each access.
class Trace::Replay {
 public:
  Replay(const State& start, std::span<const u64> events) : state(start), at_(events.begin()), end_(events.end()) {}

  bool next_access() {
    while (at_ < end_) {
      const u64 event = *at_++;
      const u64 value = event >> kTagBits;
      switch (static_cast<Tag>(event & ((1 << kTagBits) - 1))) {
        case Tag::kCodePage: code_page_ = value << kPcBits; break;
        case Tag::kOwner: state.owner = value << HotWord::kEpochShift; break;
        case Tag::kEnter: state.callers.push_back(value); break;
        case Tag::kExit: state.callers.truncate(state.callers.size() - std::min(value, state.callers.size())); break;
        case Tag::kUnlock: remove_newest(state.locks, value); break;
        case Tag::kLock:
          if (at_ == end_) return false;
          state.locks.push_back({value >> 1, static_cast<StackId>(*at_++), (value & 1) != 0});
          break;
        case Tag::kRange:
          if (end_ - at_ < 2) return false;
          pc = value >> 2;
          atomic = (value & 2) != 0;
          writes = (value & 1) != 0;
          offsets = {at_[0] & kWindowMask, (at_[0] & kWindowMask) + (at_[1] - at_[0])};
          at_ += 2;
          return true;
        default:
          pc = code_page_ | (value & kPcMask);
          atomic = (event & 2) != 0;
          writes = (event & 1) != 0;
          offsets = {event >> 20, (event >> 20) + (usize{1} << (event >> 2 & 3))};
          return true;
      }
    }
    return false;
  }

  State state;
  uptr pc = 0;
  Range offsets;  // addresses within their window
  bool writes = false;
  bool atomic = false;

 private:
  std::span<const u64>::iterator at_, end_;
  uptr code_page_ = 0;
};

Trace::Trace(usize events)
    : part_count_((events + kPartEvents - 1) / kPartEvents + 1),
      events_(static_cast<u64*>(map_pages(part_count_ * kPartEvents * sizeof(u64), "a thread's event trace"))) {}

Trace::~Trace() { unmap_pages(events_, part_count_ * kPartEvents * sizeof(u64)); }

OMNISAN_KEEPS_REGISTERS void Trace::start_part() {
  const Locked locked(parts_lock_);
  if (parts_started_ != 0) {
    parts_[(parts_started_ - 1) % part_count_].size = next_ - events_of(parts_started_ - 1);
  }
  if (parts_.size() < part_count_) parts_.push_back({});
  State& start = parts_[parts_started_ % part_count_].start;
  start.owner = state_.owner;
  start.locks = state_.locks;
  // Deep recursion would make a whole copy dear. An access that follows many returns may lose its outer frames.
  const usize kept = std::min(state_.callers.size(), kMostFrames + kPartEvents / 8);
  start.callers.clear();
  start.callers.append(std::span(state_.callers).last(kept));
  next_ = events_of(parts_started_++);
  part_end_ = next_ + kPartEvents;
  code_page_ = 0;
}

void Trace::add_lock(HeldLock lock) {
  reserve(2);
  state_.locks.push_back(lock);
  put(Tag::kLock, lock.address << 1 | (lock.shared ? 1 : 0));
  append(lock.taken_at);
}

bool Trace::remove_lock(uptr address) {
  reserve(1);
  if (!remove_newest(state_.locks, address)) return false;
  put(Tag::kUnlock, address);
  return true;
}

std::optional<Trace::Restored> Trace::restore(HotWord record, uptr word, ByteMask bytes, bool writes) const {
  const Locked locked(parts_lock_);
  const uptr offset = word & kWindowMask;
  // The newest match, since the address may have had other lives within the epoch.
  std::optional<Restored> found;
  for (usize age = 0; age < parts_.size() && !found; ++age) {
    const usize number = parts_started_ - 1 - age;
    const Part& part = parts_[number % part_count_];
    if (const HotWord first{part.start.owner}; first.slot() == record.slot() && first.epoch() > record.epoch())
      continue;
    const u64* events = events_of(number);
    const usize size = age == 0 ? __atomic_load_n(&next_, __ATOMIC_ACQUIRE) - events : part.size;

    for (Replay replay(part.start, {events, size}); replay.next_access();) {
      if (replay.state.owner != record.owner() || replay.writes != writes || replay.atomic != record.atomic()) continue;
      if (!replay.offsets.overlaps({offset, offset + 8}) || (bytes_in_range(offset, replay.offsets) & bytes) == 0)
        continue;
      const uptr begin = word - offset + replay.offsets.begin;
      found = Restored{.range = {begin, begin + replay.offsets.size()}, .locks = replay.state.locks};
      found->stack.push_back(replay.pc);
      const Vector<uptr>& callers = replay.state.callers;
      for (usize index = callers.size(); index-- > 0 && found->stack.size() < kMostFrames;) {
        found->stack.push_back(callers[index]);
      }
    }
  }
  return found;
}

}  // namespace omnisan
