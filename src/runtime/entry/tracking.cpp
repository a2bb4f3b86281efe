#include "entry/tracking.h"

#include <pthread.h>
#include <sys/mman.h>

#include "base/log.h"
#include "base/own_code.h"
#include "entry/in_runtime.h"
#include "entry/process.h"
#include "heap/heap.h"
#include "track/directory.h"
#include "track/public_calls.h"

namespace omnisan {
namespace {

using track::RegionKind;

OMNISAN_GLOBAL track::Tracker tracker;

// The tracker's locks are the runtime's own, so it is used only from inside.
struct Host {
  track::Tracker* operator->() const { return &tracker; }

  InRuntime inside;
};

std::optional<track::Mode> wanted_mode() {
  const char* inherited = initial_variable("OMNISAN_TRACK");
  const std::string_view name = *options.track == '\0' && inherited != nullptr ? inherited : options.track;
  if (name == "summary") return track::Mode::kSummary;
  if (name == "detail") return track::Mode::kDetail;
  if (!name.empty() && name != "off") warn("the option track is 'summary', 'detail' or 'off'; memory is not tracked");
  return std::nullopt;
}

}  // namespace

extern "C" {
__attribute__((visibility("default"))) constinit omnisan_tracker_v1 __omnisan_tracker_v1 =
    track::PublicCalls<Host>::kTable;
}

void start_tracking() {
  const Host host;
  const std::optional<track::Mode> mode = wanted_mode();
  if (!mode) return;
  track::choose_directory(initial_variable(track::kDirectoryVariable));
  if (!tracker.start(*mode, {.name = "libomnisan.so", .keeps_blocks_apart = false})) return;
  for (const Range planes : kPlaneRanges) tracker.mapped({planes, 0, RegionKind::kShadow});
  tracker.mapped({{kSmallBlocks.begin, kLargeBlocks.end}, 0, RegionKind::kHeap});
  tracker.mapped({kStackFrames, 0, RegionKind::kIdleStack});
  // Any difference keeps the kernel from merging this range with the planes, and giving one resident size for both.
  advise(kStackFrames, MADV_RANDOM);
  pthread_atfork([] { Host()->before_fork(); }, [] { Host()->after_fork_in_parent(); },
                 [] { Host()->after_fork_in_child(); });
  is_tracking_memory = true;
}

bool leads_to_runtime(uptr function) {
  if (is_runtime_code(function)) return true;
  const std::optional<track::LoadedModule> module = track::LoadedModule::at(function);
  return module && track::base_name(module->map->l_name) == "libomnisan-track.so";
}

namespace tracking {

uptr allocate(Thread& thread, Caller caller, const Request& request) {
  const uptr block = omnisan::allocate(thread, caller, request);
  if (block != 0) tracker.allocated(block, request.size, __builtin_frame_address(0));
  return block;
}

void release(Thread& thread, Caller caller, uptr address, const Release& how) {
  tracker.freed_by(caller.pc, pointer_to(address));
  tracker.freed(address);
  omnisan::release(thread, caller, address, how);
  tracker.set_quarantine(quarantined_bytes());
}

uptr reallocate(Thread& thread, Caller caller, uptr address, usize size) {
  const track::Block aside = tracker.set_aside(address);
  const uptr block = omnisan::reallocate(thread, caller, address, size);
  if (block == 0) {
    tracker.put_back(address, aside);
    return 0;
  }
  tracker.freed_aside(address, aside);
  tracker.allocated(block, size, __builtin_frame_address(0));
  tracker.set_quarantine(quarantined_bytes());
  return block;
}

void mapped(Range pages, int protection) {
  if (is_tracking_memory) Host()->mapped(pages, protection, __builtin_frame_address(0));
}

void protected_as(Range pages, int protection) {
  if (is_tracking_memory) Host()->protected_as(pages, protection);
}

void unmapped(Range pages) {
  if (is_tracking_memory) Host()->unmapped(track::pages_of(pointer_to(pages.begin), pages.size()));
}

void* remap(Range old, usize size, int flags, FunctionRef<void*()> mremap) {
  if (!is_tracking_memory) return mremap();
  return Host()->remap(track::pages_of(pointer_to(old.begin), old.size()), size, flags, __builtin_frame_address(0),
                       mremap);
}

void stack_started(Range stack) {
  if (is_tracking_memory) Host()->mapped({stack, 0, RegionKind::kStack});
}

void stack_ended() {
  if (is_tracking_memory) Host()->stack_ended(pthread_self());
}

void exiting() {
  if (is_tracking_memory) Host()->exiting();
}

}  // namespace tracking
}  // namespace omnisan
