#include "sync/descriptors.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "address/describe.h"
#include "base/containers/hash_map.h"
#include "report/reporter.h"
#include "thread/possible_order.h"

namespace omnisan {
namespace {

// What connects the two ends. A pipe or a file is known by its inode. Sockets do not say who their peer is, so all
// share one channel, as terminals do. Objects that fall on the same number can only hide a race.
using ChannelNumber = u16;
constexpr ChannelNumber kNotYetKnown = 0;
constexpr ChannelNumber kNoChannel = 1;
constexpr ChannelNumber kSockets = 2;
constexpr ChannelNumber kTerminals = 3;
constexpr ChannelNumber kSignals = 4;
constexpr ChannelNumber kFirstFree = 5;

struct Channel {
  VectorClock clock;
  Vector<ChannelNumber> watched;  // by an epoll
};

struct Use {
  HotWord owner{0};
  ThreadId thread = kNoThread;
  StackId stack = 0;
};

struct Descriptor {
  ChannelNumber channel = kNotYetKnown;
  Use opened;
  Use closed;
  Vector<Use> uses;  // those that no later one comes after
};

constinit SpinLock<LockRank::kDescriptors> descriptors_lock;
OMNISAN_GLOBAL HashMap<Descriptor> descriptors OMNISAN_GUARDED_BY(descriptors_lock);
OMNISAN_GLOBAL Channel channels[8192];
constinit u64 private_count OMNISAN_GUARDED_BY(descriptors_lock) = 0;

Descriptor& entry_of(int descriptor) OMNISAN_REQUIRES(descriptors_lock) {
  return descriptors[u64{static_cast<u32>(descriptor)} + 1];
}

ChannelNumber free_channel(u64 key) { return kFirstFree + key % (std::size(channels) - kFirstFree); }

ChannelNumber identify(int descriptor) {
  struct stat status{};
  if (kernel::fstat(descriptor, &status) != 0) return kNotYetKnown;
  if (S_ISSOCK(status.st_mode)) return kSockets;
  if (!S_ISCHR(status.st_mode)) return free_channel(hash_mix(status.st_ino, status.st_dev));
  const unsigned driver = major(status.st_rdev);
  const bool is_pseudoterminal = driver == 5 || (driver >= 136 && driver <= 143);
  return is_pseudoterminal ? kTerminals : kNoChannel;
}

ChannelNumber channel_of(int descriptor) OMNISAN_REQUIRES(descriptors_lock) {
  ChannelNumber& channel = entry_of(descriptor).channel;
  if (channel == kNotYetKnown) channel = identify(descriptor);
  return channel;
}

void release_to(Thread& thread, int descriptor) OMNISAN_REQUIRES(descriptors_lock) {
  if (!thread.synchronizes()) return;
  if (const ChannelNumber channel = channel_of(descriptor); channel > kNoChannel) {
    thread.release(channels[channel].clock);
  }
}

Use use_by(Thread& thread, Caller caller) { return {{thread.owner}, thread.id, thread.stack_id(caller)}; }

// Foreign code may order its uses by means that we do not see.
bool is_checked(const Thread& thread, Caller caller) {
  return tracking_races() && options.detect_races && caller.instrumented && thread.ignores.accesses == 0;
}

void add_use(Thread& thread, Caller caller, int descriptor) OMNISAN_REQUIRES(descriptors_lock) {
  if (!is_checked(thread, caller)) return;
  Vector<Use>& uses = entry_of(descriptor).uses;
  uses.erase_if([&](const Use& use) { return thread.clock.has_seen(use.owner); });
  uses.push_back(use_by(thread, caller));
}

struct Race {
  Use opened;
  Use earlier;
};

// A close counts as the write, and a use as the read.
void report_race(Thread& thread, Caller caller, int descriptor, const Race& race, bool closes) {
  const char* library = possible_orderer(thread, race.earlier.owner);
  const u64 places = hash_mix(thread.stack_id(caller), race.earlier.stack);
  if (!is_first_occurrence(Kind::kDataRace, hash_mix(places, library != nullptr ? 1 : 0))) return;
  Finding finding{.kind = Kind::kDataRace, .unconfirmed_by = library};
  finding.add({.role = Role::kAccess, .thread = thread.id, .stack = thread.full_stack(caller), .writes = closes});
  finding.add({.role = Role::kEarlierAccess,
               .thread = race.earlier.thread,
               .stack = frames_of(race.earlier.stack),
               .writes = !closes});
  finding.add({.role = Role::kDescriptor,
               .thread = race.opened.thread,
               .stack = frames_of(race.opened.stack),
               .number = static_cast<u64>(descriptor)});
  submit(finding);
}

}  // namespace

void note_opened(Thread& thread, Caller caller, int descriptor, bool is_private) {
  const Locked locked(descriptors_lock);
  entry_of(descriptor) = {is_private ? free_channel(private_count++) : kNotYetKnown, use_by(thread, caller)};
}

void note_opened_for_signals(Thread& thread, Caller caller, int descriptor) {
  const Locked locked(descriptors_lock);
  entry_of(descriptor) = {kSignals, use_by(thread, caller)};
}

void note_sending_signal(Thread& thread) {
  if (!thread.synchronizes()) return;
  const Locked locked(descriptors_lock);
  thread.release(channels[kSignals].clock);
}

void note_copied(Thread& thread, Caller caller, int original, int copy) {
  const Locked locked(descriptors_lock);
  add_use(thread, caller, original);
  const ChannelNumber channel = entry_of(original).channel;
  Descriptor& entry = entry_of(copy);
  const bool was_open = entry.closed.thread == kNoThread && entry.opened.thread != kNoThread;
  entry = {channel, use_by(thread, caller), {}, was_open ? std::move(entry.uses) : Vector<Use>()};
  if (was_open) add_use(thread, caller, copy);
}

void note_used(Thread& thread, Caller caller, int descriptor) {
  const Locked locked(descriptors_lock);
  add_use(thread, caller, descriptor);
}

void note_sending(Thread& thread, Caller caller, int descriptor) {
  const Locked locked(descriptors_lock);
  add_use(thread, caller, descriptor);
  release_to(thread, descriptor);
}

void note_watching(Thread& thread, Caller caller, int epoll, int watched) {
  const Locked locked(descriptors_lock);
  const ChannelNumber source = channel_of(watched);
  const ChannelNumber watcher = channel_of(epoll);
  Vector<ChannelNumber>& known = channels[watcher].watched;
  if (watcher > kNoChannel && std::ranges::count(known, source) == 0) known.push_back(source);
  add_use(thread, caller, epoll);
  release_to(thread, epoll);
}

void note_closing(Thread& thread, Caller caller, int descriptor) {
  std::optional<Race> race;
  {
    const Locked locked(descriptors_lock);
    const Use closed = use_by(thread, caller);
    release_to(thread, descriptor);  // the other end sees the end of the data
    Descriptor& entry = entry_of(descriptor);
    for (const Use& use : entry.uses) {
      if (thread.clock.has_seen(use.owner)) continue;
      if (!race || possible_orderer(thread, use.owner) == nullptr) race = {entry.opened, use};
    }
    entry = {kNotYetKnown, entry.opened, closed};
    if (!is_checked(thread, caller)) entry.closed.owner = {0};
  }
  if (race && is_checked(thread, caller)) {
    report_race(thread, caller, descriptor, *race, true);
  }
}

void note_received(Thread& thread, int descriptor) {
  if (!thread.synchronizes()) return;
  const Locked locked(descriptors_lock);
  const Channel& channel = channels[channel_of(descriptor)];
  thread.acquire(channel.clock);
  for (const ChannelNumber source : channel.watched) thread.acquire(channels[source].clock);
}

void note_found_closed(Thread& thread, Caller caller, int descriptor) {
  Race race;
  {
    const Locked locked(descriptors_lock);
    Descriptor& entry = entry_of(descriptor);
    // The same error comes from a descriptor that is open only for the other direction.
    if (kernel::fcntl(descriptor, F_GETFD) >= 0) return;
    race = {entry.opened, entry.closed};
    entry.uses.clear();
  }
  if (!is_checked(thread, caller) || thread.clock.has_seen(race.earlier.owner)) return;
  report_race(thread, caller, descriptor, race, false);
}

void forget_descriptors(u32 first, u32 last) {
  const Locked locked(descriptors_lock);
  descriptors.for_each([&](u64 key, Descriptor& entry) {
    if (key - 1 >= first && key - 1 <= last) entry = {};
  });
}

}  // namespace omnisan
