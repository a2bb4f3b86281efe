#include "explore/places.h"

#include "abi/fnv.h"
#include "base/containers/hash_map.h"
#include "base/mapping.h"
#include "base/own_code.h"
#include "report/location.h"
#include "report/names.h"

namespace omnisan::explore {
namespace {

// Only the pages that are used take memory. Later stacks share entries, which can only misplace a hold.
constexpr usize kMostStacks = 1 << 26;

struct StackEntry {
  std::atomic<const Place*> place;
  u32 arrivals[2];  // one call may make two steps: a copy reads and writes, and a wait wakes
};

constinit StackEntry* stack_entries = nullptr;

// The frames at one return address, each ended by a space.
struct CodeName {
  const char* frames = nullptr;
  bool is_in_source = false;  // if not, it is a module and an offset
};

constinit SpinLock<LockRank::kExploration> places_lock;
OMNISAN_GLOBAL HashMap<Place*> places_by_name OMNISAN_GUARDED_BY(places_lock);
OMNISAN_GLOBAL HashMap<CodeName> code_names OMNISAN_GUARDED_BY(places_lock);

CodeName look_up_code(uptr pc) {
  FixedText<1024> lines;
  FixedText<320> offset;
  for_each_frame({&pc, 1}, [&](uptr /*pc*/, const SourceFrame& frame) {
    if (is_user_code(frame)) {
      schedule::write_file_name(lines, base_name(frame.file));
      lines << ':' << frame.line << ' ';
    } else if (!frame.inlined) {
      schedule::write_file_name(offset, base_name(frame.module));
      offset << '+' << Hex{frame.module_offset} << ' ';
    }
    return true;
  });
  const bool is_in_source = !lines.view().empty();
  return {keep_string(is_in_source ? lines.view() : offset.view()), is_in_source};
}

CodeName name_of_code(uptr pc) {
  {
    const Locked locked(places_lock);
    if (const CodeName* known = code_names.find(pc)) return *known;
  }
  const CodeName name = look_up_code(pc);
  const Locked locked(places_lock);
  return code_names[pc] = name;
}

// A lock or a free is mostly reached through wrappers, so it takes more frames to tell its uses apart.
void write_place(Writer& out, Arrival arrival, bool in_source) {
  usize wanted = is_access(arrival.step) ? 2 : 4;
  for (StackId stack = arrival.stack; stack != 0 && wanted != 0; stack = stack_depot.caller_of(stack)) {
    const uptr pc = stack_depot.top_of(stack);
    if (pc == 0 || is_runtime_code(pc)) continue;
    const CodeName name = name_of_code(pc);
    for (std::string_view rest = name.frames; name.is_in_source == in_source && !rest.empty() && wanted != 0; --wanted)
      out << (out.view().empty() ? "" : "<") << take_until(rest, " ");
  }
}

}  // namespace

void start_places() {
  stack_entries = static_cast<StackEntry*>(map_pages(kMostStacks * sizeof(StackEntry), "the places of a schedule"));
}

Arrival count_arrival(StackId stack, Step step) {
  u32& arrivals = stack_entries[stack % kMostStacks].arrivals[changes(step) || step == Step::kWake ? 1 : 0];
  // A count that is lost now and then costs less than a locked instruction would.
  const u32 number = __atomic_load_n(&arrivals, __ATOMIC_RELAXED) + 1;
  __atomic_store_n(&arrivals, number, __ATOMIC_RELAXED);
  return {stack, number, step};
}

Place& place_named(std::string_view name) {
  const Locked locked(places_lock);
  Place*& place = places_by_name[fnv1a(name) | 1];
  if (place == nullptr) place = create<Place>(Place{keep_string(name)});
  return *place;
}

const Place& place_of(Arrival arrival) {
  std::atomic<const Place*>& known = stack_entries[arrival.stack % kMostStacks].place;
  if (const Place* place = known.load(std::memory_order_acquire)) return *place;
  FixedText<1024> name;
  write_place(name, arrival, true);
  if (name.view().empty()) write_place(name, arrival, false);
  const Place& place = place_named(name.view().empty() ? "?" : name.view());
  known.store(&place, std::memory_order_release);
  return place;
}

}  // namespace omnisan::explore
