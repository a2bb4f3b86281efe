#include "address/globals.h"

#include "address/describe.h"
#include "address/thread_locals.h"
#include "base/containers/vector.h"
#include "base/spin_lock.h"
#include "options/options.h"
#include "shadow/memory_state.h"
#include "symbolize/modules.h"

namespace omnisan {
namespace {

constinit SpinLock<LockRank::kGlobals> globals_lock;
OMNISAN_GLOBAL Vector<Globals> modules OMNISAN_GUARDED_BY(globals_lock);

Globals* find(Globals module) OMNISAN_REQUIRES(globals_lock) {
  return std::ranges::find(modules, module.data(), &Globals::data);
}

void for_each_in(Globals module, FunctionRef<void(const GuardedGlobal&)> visit) {
  for (const GuardedGlobal& global : module) {
    if ((global.flags & kIsThreadLocal) == 0) visit(global);
  }
}

}  // namespace

bool add_globals(Globals module) {
  const Locked locked(globals_lock);
  if (module.empty() || find(module) != modules.end()) return false;
  modules.push_back(module);
  for_each_in(module, [](const GuardedGlobal& global) { set_gaps_addressable(global, false); });
  return true;
}

bool remove_globals(Globals module) {
  const Locked locked(globals_lock);
  const Globals* known = find(module);
  if (module.empty() || known == modules.end()) return false;
  modules.erase(known - modules.begin());
  for_each_in(module, [](const GuardedGlobal& global) { set_gaps_addressable(global, true); });
  return true;
}

void for_each_global(FunctionRef<void(const GuardedGlobal&)> visit) {
  const Locked locked(globals_lock);
  for (const Globals module : modules) for_each_in(module, visit);
}

std::optional<GuardedGlobal> global_near(uptr address) {
  if (const std::optional<GuardedGlobal> global = thread_local_near(address)) return global;
  const Locked locked(globals_lock);
  for (const Globals module : modules) {
    if (const std::optional<GuardedGlobal> global = nearest_global(module, address)) return global;
  }
  return std::nullopt;
}

Evidence evidence_of_global(const GuardedGlobal& global) {
  // The storage of a thread-local variable lies in no module.
  const Module* module = find_module(address_of(global.name));
  return {.role = Role::kGlobalVariable,
          .range = global.range(),
          .name = global.name,
          .function = module != nullptr ? keep_string(module->path) : "<unknown module>",
          .file = global.file,
          .line = static_cast<u32>(global.line)};
}

void set_gaps_addressable(const GuardedGlobal& global, bool addressable) {
  if (!options.detect_global_overflows || !options.detect_address_errors) return;
  set_addressable({global.storage, global.range().begin}, addressable);
  set_addressable({global.range().end, global.with_gaps().end}, addressable);
}

std::optional<GuardedGlobal> nearest_global(Globals globals, uptr address) {
  std::optional<GuardedGlobal> nearest;
  bool is_among_them = false;
  for_each_in(globals, [&](const GuardedGlobal& global) {
    is_among_them |= global.with_gaps().contains(address);
    if (!nearest || remoteness(address, global.range()) < remoteness(address, nearest->range())) nearest = global;
  });
  return is_among_them ? nearest : std::nullopt;
}

}  // namespace omnisan
