#include "address/initialization_order.h"

#include <sys/single_threaded.h>

#include "base/containers/vector.h"
#include "base/spin_lock.h"
#include "options/options.h"
#include "shadow/memory_state.h"

namespace omnisan {
namespace {

struct OrderedGlobal {
  const GuardedGlobal* description;
  bool has_had_its_turn;
};

constinit SpinLock<LockRank::kGlobals> order_lock;
OMNISAN_GLOBAL Vector<OrderedGlobal> ordered_globals OMNISAN_GUARDED_BY(order_lock);

}  // namespace

bool is_order_checked(const GuardedGlobal& global) {
  return (options.check_initialization_order || options.strict_init_order) && options.detect_address_errors &&
         global.initialized_by != 0;
}

void forbid_uninitialized_globals(Globals module) {
  const Locked locked(order_lock);
  // The order of modules is the loader's, and no accident of linking.
  ordered_globals.erase_if([](const OrderedGlobal& global) {
    if (global.has_had_its_turn) set_addressable(global.description->range(), true);
    return global.has_had_its_turn;
  });
  for (const GuardedGlobal& global : module) {
    if (!is_order_checked(global)) continue;
    ordered_globals.push_back({&global, false});
    set_addressable(global.range(), false);
  }
}

void forget_initializers(Globals module) {
  const Range descriptions{address_of(module.data()), address_of(module.data() + module.size())};
  const Locked locked(order_lock);
  ordered_globals.erase_if(
      [&](const OrderedGlobal& global) { return descriptions.contains(address_of(global.description)); });
}

void begin_initializers(uptr object_file) {
  // Another thread may rightly use what has been initialised.
  const bool is_strict = options.strict_init_order && __libc_single_threaded != 0;
  const Locked locked(order_lock);
  for (OrderedGlobal& global : ordered_globals) {
    const bool is_own = global.description->initialized_by == object_file;
    global.has_had_its_turn |= is_own;
    if (is_own || is_strict) set_addressable(global.description->range(), is_own);
  }
}

void end_initializers() {
  if (!options.strict_init_order) return;
  const Locked locked(order_lock);
  for (const OrderedGlobal& global : ordered_globals)
    set_addressable(global.description->range(), global.has_had_its_turn);
}

}  // namespace omnisan
