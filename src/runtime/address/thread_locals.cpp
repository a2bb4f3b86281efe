#include "address/thread_locals.h"

#include "base/containers/hash_map.h"
#include "base/spin_lock.h"
#include "platform/x86_64/processor.h"

namespace omnisan {
namespace {

struct ThreadLocal {
  GuardedGlobal copy_of(uptr pointer) const {
    GuardedGlobal copy = *description;
    copy.storage = pointer - distance;
    copy.flags &= ~kIsThreadLocal;
    return copy;
  }

  const GuardedGlobal* description;
  usize distance;
};

constinit SpinLock<LockRank::kGlobals> thread_locals_lock;
OMNISAN_GLOBAL Vector<ThreadLocal> thread_locals OMNISAN_GUARDED_BY(thread_locals_lock);
OMNISAN_GLOBAL HashMap<bool> guarded_threads OMNISAN_GUARDED_BY(thread_locals_lock);  // by their pointers

void set_gaps_in_all_threads(const ThreadLocal& variable, bool addressable) OMNISAN_REQUIRES(thread_locals_lock) {
  guarded_threads.for_each([&](uptr pointer, bool) { set_gaps_addressable(variable.copy_of(pointer), addressable); });
}

void set_gaps_of_thread(uptr pointer, bool addressable) OMNISAN_REQUIRES(thread_locals_lock) {
  for (const ThreadLocal& variable : thread_locals) set_gaps_addressable(variable.copy_of(pointer), addressable);
}

}  // namespace

void add_thread_local(const GuardedGlobal& variable, usize distance) {
  const Locked locked(thread_locals_lock);
  set_gaps_in_all_threads(thread_locals.push_back({&variable, distance}), false);
}

void remove_thread_locals(Globals module) {
  const Range descriptions{address_of(module.data()), address_of(module.data() + module.size())};
  const Locked locked(thread_locals_lock);
  thread_locals.erase_if([&](const ThreadLocal& variable) OMNISAN_REQUIRES(thread_locals_lock) {
    if (!descriptions.contains(address_of(variable.description))) return false;
    set_gaps_in_all_threads(variable, true);
    return true;
  });
}

void guard_own_thread_locals() {
  const Locked locked(thread_locals_lock);
  guarded_threads[thread_pointer()] = true;
  set_gaps_of_thread(thread_pointer(), false);
}

void unguard_own_thread_locals() {
  const Locked locked(thread_locals_lock);
  guarded_threads.erase(thread_pointer());
  set_gaps_of_thread(thread_pointer(), true);
}

void unguard_other_thread_locals() {
  const Locked locked(thread_locals_lock);
  Vector<uptr> others;
  guarded_threads.for_each([&](uptr pointer, bool) {
    if (pointer != thread_pointer()) others.push_back(pointer);
  });
  for (const uptr pointer : others) {
    guarded_threads.erase(pointer);
    set_gaps_of_thread(pointer, true);
  }
}

std::optional<GuardedGlobal> thread_local_near(uptr address) {
  const Locked locked(thread_locals_lock);
  // The storage lies just below its thread's pointer.
  uptr owner = ~uptr{0};
  guarded_threads.for_each([&](uptr pointer, bool) {
    if (pointer > address) owner = std::min(owner, pointer);
  });
  Vector<GuardedGlobal> copies;
  for (const ThreadLocal& variable : thread_locals) copies.push_back(variable.copy_of(owner));
  return nearest_global(copies, address);
}

}  // namespace omnisan
