#include "address/globals.h"

#include "address/describe.h"
#include "base/containers/vector.h"
#include "base/spin_lock.h"
#include "options/options.h"
#include "shadow/memory_state.h"

namespace omnisan {
namespace {

using Globals = std::span<const GuardedGlobal>;

constinit SpinLock<LockRank::kGlobals> globals_lock;
OMNISAN_GLOBAL Vector<Globals> modules OMNISAN_GUARDED_BY(globals_lock);

Globals* find(Globals module) OMNISAN_REQUIRES(globals_lock) {
  return std::ranges::find(modules, module.data(), &Globals::data);
}

void set_gaps_addressable(Globals module, bool addressable) {
  if (!options.detect_global_overflows || !options.detect_address_errors) return;
  for (const GuardedGlobal& global : module) {
    set_addressable({global.storage, global.range().begin}, addressable);
    set_addressable({global.range().end, global.with_gaps().end}, addressable);
  }
}

}  // namespace

void add_globals(Globals module) {
  const Locked locked(globals_lock);
  if (module.empty() || find(module) != modules.end()) return;
  modules.push_back(module);
  set_gaps_addressable(module, false);
}

void remove_globals(Globals module) {
  const Locked locked(globals_lock);
  const Globals* known = find(module);
  if (module.empty() || known == modules.end()) return;
  modules.erase(known - modules.begin());
  set_gaps_addressable(module, true);
}

std::optional<GuardedGlobal> global_near(uptr address) {
  const Locked locked(globals_lock);
  for (const Globals module : modules) {
    if (std::ranges::none_of(module, [&](const auto& global) { return global.with_gaps().contains(address); }))
      continue;
    return std::ranges::min(module, {}, [&](const auto& global) { return remoteness(address, global.range()); });
  }
  return std::nullopt;
}

}  // namespace omnisan
