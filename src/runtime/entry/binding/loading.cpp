#include "entry/binding/loading.h"

#include <cerrno>

#include "base/own_code.h"
#include "entry/binding/models.h"
#include "entry/collectors.h"
#include "entry/libc/stream_transfers.h"

namespace omnisan {
namespace {

constinit std::atomic<u64> known_loads{0};

// How many modules have ever been loaded.
u64 count_loads() {
  u64 count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, usize /*size*/, void* result) {
        *static_cast<u64*>(result) = module->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

// Whether the runtime stands in for the functions that it shares with this library.
bool is_replaced(const LinkedModule& module) {
  constexpr std::string_view kFiles[] = {"libc.so",      "libstdc++.so", "libc++.so",   "libc++abi.so", "libgcc_s.so",
                                         "libunwind.so", "libjemalloc",  "libtcmalloc", "libmimalloc"};
  return std::ranges::any_of(kFiles, [&](std::string_view file) { return module.file_name().starts_with(file); });
}

// Under RTLD_DEEPBIND a module looks in its own dependencies first, and so finds the C library's malloc and locks
// before the runtime's. This gives it the runtime's. What it, or a library that came with it, defines stays its own.
void bind_to_runtime(std::span<const LinkedModule> modules, usize first_new) {
  const auto module_at = [&](uptr address) {
    return std::ranges::find_if(modules, [&](const LinkedModule& module) { return module.contains(address); });
  };
  const auto runtime = module_at(address_of(&bind_to_runtime));
  const auto has_rival = [&](std::span<const LinkedModule> rivals, const char* name) {
    return std::ranges::any_of(rivals,
                               [&](const LinkedModule& rival) { return rival.find(name) != 0 && !is_replaced(rival); });
  };
  for (const LinkedModule& module : modules.subspan(first_new)) {
    module.for_each_slot([&](const LinkedModule::Slot& slot) {
      const uptr own = is_runtime_code(*slot.place) ? 0 : runtime->find(slot.name);
      if (own == 0) return;
      // An unbound slot does not tell how its module was opened, so both ways must lead past every rival.
      const auto target = module_at(*slot.place);
      if (slot.may_be_unbound
              ? !has_rival({modules.begin(), runtime}, slot.name) && !has_rival(modules.subspan(first_new), slot.name)
              : target != modules.end() && is_replaced(*target)) {
        module.store(slot.place, own);
      }
    });
  }
}

}  // namespace

void bind_first_modules() {
  known_loads = count_loads();
  Vector<LinkedModule> modules = linked_modules();
  const InRuntime inside;
  watch_stream_transfers(modules);
  bind_models(modules, 0);
  modules = {};
}

// The profiler's hook, which the start code of every module calls before its constructors. dlopen cannot be wrapped,
// since it searches the RUNPATH of the code that calls it, and its return would come too late.
OMNISAN_EXPORT void __gmon_start__() {
  if (!is_busy(current_thread())) show_variables_to_collector();
  const u64 loads = count_loads();
  if (loads == known_loads || is_busy(current_thread())) return;
  const int saved_errno = errno;
  const uptr caller = OMNISAN_RETURN_ADDRESS();
  Vector<LinkedModule> modules = linked_modules();
  const InRuntime inside;
  // After a failed dlopen this takes in some older modules, which does no harm.
  const usize first_new = modules.size() - std::min<usize>(loads - known_loads, modules.size() - 1);
  // Only a new module calls under the loader's lock. Otherwise another thread may be in the middle of a dlopen.
  if (std::any_of(modules.begin() + first_new, modules.end(),
                  [&](const LinkedModule& module) { return module.contains(caller); })) {
    known_loads = loads;
    bind_to_runtime(modules, first_new);
    bind_models(modules, first_new);
  }
  modules = {};
  errno = saved_errno;
}

}  // namespace omnisan
