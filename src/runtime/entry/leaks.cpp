// The leak check at exit, and <sanitizer/lsan_interface.h>.
#include "entry/leaks.h"

#include <pthread.h>

#include "base/log.h"
#include "base/own_code.h"
#include "entry/interpose.h"
#include "entry/llvm_api/allocation_hooks.h"
#include "entry/process.h"
#include "heap/heap.h"
#include "leak/blame.h"
#include "leak/leak.h"
#include "leak/roots.h"
#include "report/reporter.h"
#include "symbolize/symbolize.h"
#include "thread/registry.h"

extern "C" __attribute__((weak, visibility("default"))) int __lsan_is_turned_off();

// In the function that uses it: saves the registers that the caller keeps, and gives the address above which they and
// the caller's frame lie. Below it the stack holds only stale values.
#define OMNISAN_CALLERS_ROOTS() (__builtin_unwind_init(), ::omnisan::stack_pointer())

namespace omnisan {
namespace {

constinit thread_local uptr roots_of_exit = 0;
constinit thread_local bool forks_beside_threads = false;
constinit bool has_lost_threads = false;  // by a fork, and with them their pointers
constinit std::atomic<bool> has_had_final_check{false};

// Until a new thread runs, only the runtime has its argument.
void pause_once_all_have_started(Thread& self) OMNISAN_LOCKS(pause_lock) {
  constexpr int kMostTries = 5000;
  for (int tries = 0;; ++tries) {
    pause_other_threads(self);
    bool starting = false;
    in_runtime(
        [&](Thread&) { thread_registry.for_each([&](const Thread& thread) { starting |= thread.block == nullptr; }); });
    if (!starting || tries == kMostTries) return;
    resume_other_threads();
    const timespec nap{0, 1'000'000};
    kernel::nanosleep(&nap, nullptr);
  }
}

Vector<LeakGroup> pause_and_look(Thread& thread, uptr roots, std::span<const StackId> excused_stacks) {
  pause_once_all_have_started(thread);
  const InRuntime inside;
  Vector<LeakGroup> groups;
  if (is_any_module_rebuilt()) groups = look_for_leaks(thread, roots, excused_stacks);
  resume_other_threads();
  return groups;
}

OMNISAN_NOINLINE bool check_leaks(uptr roots) {
  Thread& thread = current_thread();
  if (!options.detect_leaks || has_lost_threads || is_busy(thread)) return false;
  if (__lsan_is_turned_off != nullptr && __lsan_is_turned_off() != 0) return false;
  Vector<LeakGroup> groups = pause_and_look(thread, roots, {});
  Vector<StackId> suppressed;
  in_runtime([&](Thread&) { suppressed = take_suppressed_stacks(groups); });
  if (!suppressed.empty()) groups = pause_and_look(thread, roots, suppressed);
  const InRuntime inside;
  return report_leaks(std::move(groups)) != 0;
}

// Then the stack has only the program's entry point and the C library, whose frames cover what main left there.
bool has_main_returned() {
  uptr frames[16];
  const usize count = unwind_stack(frames);
  const Range c_library = c_library_range();
  return kernel_thread_id() == process_id() && count > 1 && count < std::size(frames) &&
         std::all_of(
             frames, frames + count - 1, [&](uptr pc) { return is_runtime_code(pc) || c_library.contains(pc); });
}

void leaks_before_fork() {
  forks_beside_threads = false;
  in_runtime([](Thread& self) {
    thread_registry.for_each([&](const Thread& thread) { forks_beside_threads |= &thread != &self; });
  });
}

void leaks_after_fork_in_child() { has_lost_threads |= forks_beside_threads; }

}  // namespace

void start_leak_checks() {
  start_roots();
  pthread_atfork(leaks_before_fork, nullptr, leaks_after_fork_in_child);
}

void check_leaks_at_exit() {
  if (!options.detect_leaks || has_had_final_check.exchange(true)) return;
  // The C library calls exit in ways that we do not see: when main returns, and from functions such as err.
  const uptr here = OMNISAN_CALLERS_ROOTS();
  check_leaks(roots_of_exit != 0 ? roots_of_exit : has_main_returned() ? address_of(initial_arguments() - 1) : here);
  compiler_barrier();
}

OMNISAN_INTERPOSE(void, exit, int status) {
  roots_of_exit = OMNISAN_CALLERS_ROOTS();
  OMNISAN_REAL(exit)(status);
  compiler_barrier();  // a tail call would give up the frame
}

OMNISAN_EXPORT int __lsan_do_recoverable_leak_check() { return check_leaks(OMNISAN_CALLERS_ROOTS()) ? 1 : 0; }

OMNISAN_EXPORT void __lsan_do_leak_check() {
  if (!has_had_final_check.exchange(true) && check_leaks(OMNISAN_CALLERS_ROOTS()) && exit_status_for(-1) != -1)
    exit_after_finding();
}

OMNISAN_EXPORT void __lsan_disable() { start_excusing_blocks(); }

OMNISAN_EXPORT void __lsan_enable() {
  if (!stop_excusing_blocks()) warn("__lsan_enable was called without a matching __lsan_disable");
}

OMNISAN_EXPORT void __lsan_ignore_object(const void* pointer) {
  in_runtime([&](Thread&) {
    if (const std::optional<Block> block = block_at(address_of(pointer)); block && block->is_live())
      excuse_block(*block);
  });
}

OMNISAN_EXPORT void __lsan_register_root_region(const void* begin, usize size) {
  in_runtime([&](Thread&) { add_root_region({address_of(begin), address_of(begin) + size}); });
}

OMNISAN_EXPORT void __lsan_unregister_root_region(const void* begin, usize size) {
  in_runtime([&](Thread&) {
    if (!remove_root_region({address_of(begin), address_of(begin) + size})) {
      warn("__lsan_unregister_root_region was called for a region that is not registered");
    }
  });
}

}  // namespace omnisan
