// What a module's constructors and destructors tell about its global variables.
#include "address/globals.h"

#include "address/double_definitions.h"
#include "address/initialization_order.h"
#include "address/thread_locals.h"
#include "entry/compiled/entry_points.h"
#include "platform/glibc/threads.h"

namespace omnisan {
namespace {

// Outside the runtime, since the loader may allocate the storage on this first use.
void add_thread_locals(Globals module) {
  std::optional<Range> static_storage;
  for (const GuardedGlobal& variable : module) {
    if ((variable.flags & kIsThreadLocal) == 0) continue;
    if (!static_storage) static_storage = glibc::ThreadStorage::measure().around(thread_pointer());
    const uptr storage = reinterpret_cast<uptr (*)()>(pointer_to(variable.storage))();
    if (static_storage->contains(storage))
      in_runtime([&](Thread&) { add_thread_local(variable, thread_pointer() - storage); });
  }
}

}  // namespace

void __omnisan_add_globals(const GuardedGlobal* begin, const GuardedGlobal* end) {
  const Globals module{begin, end};
  const uptr constructor = OMNISAN_RETURN_ADDRESS();
  bool is_new = false;
  in_runtime([&](Thread& thread) {
    is_new = add_globals(module);
    if (!is_new) return;
    forbid_uninitialized_globals(module);
    check_double_definitions(thread, Caller::of(0, constructor));
  });
  if (is_new) add_thread_locals(module);
}

void __omnisan_remove_globals(const GuardedGlobal* begin, const GuardedGlobal* end) {
  in_runtime([module = Globals{begin, end}](Thread&) {
    if (!remove_globals(module)) return;
    forget_initializers(module);
    remove_thread_locals(module);
  });
}

void __omnisan_begin_initializers(uptr object_file) {
  in_runtime([&](Thread&) { begin_initializers(object_file); });
}

void __omnisan_end_initializers() {
  in_runtime([](Thread&) { end_initializers(); });
}

}  // namespace omnisan
