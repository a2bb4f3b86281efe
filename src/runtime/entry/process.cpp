#include "entry/process.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/resource.h>

#include <sys/stat.h>
#include <algorithm>
#include <cerrno>
#include <utility>

#include "abi/load_advice.h"
#include "base/fatal.h"
#include "base/function_ref.h"
#include "base/process_maps.h"
#include "base/system_call.h"
#include "base/text.h"
#include "shadow/planes.h"

extern "C" void* __libc_stack_end;  // at the argument count, which the arguments and the environment follow

namespace omnisan {
namespace {

// The kernel puts mappings below the room that the stack may take. With more they would lie among the planes.
constexpr usize kLargestStack = 64 * kGiB;

rlimit limit_of(int resource) {
  rlimit limit{};
  kernel::prlimit64(0, resource, nullptr, &limit);
  return limit;
}

bool set_limit(int resource, rlimit limit) { return kernel::prlimit64(0, resource, &limit, nullptr) == 0; }

[[noreturn]] void give_up(std::string_view advice) {
  FixedText<512> message;
  message << "cannot set up its address map: " << advice;
  fatal(message.view());
}

[[noreturn]] void run_again(std::string_view advice) {
  // Under its own name if that still leads to it, since the name is the process's title.
  const auto* name = pointer_to<const char>(getauxval(AT_EXECFN));
  struct stat named{};
  struct stat running{};
  kernel::newfstatat(AT_FDCWD, name, &named, 0);
  const bool has_proc = kernel::newfstatat(AT_FDCWD, "/proc/self/exe", &running, 0) == 0;
  const bool same_file = named.st_dev == running.st_dev && named.st_ino == running.st_ino;
  kernel::execve(same_file || !has_proc ? name : "/proc/self/exe", initial_arguments(), initial_environment());
  give_up(advice);
}

bool layout_fits() {
  const uptr program = getauxval(AT_PHDR);
  const uptr brk = kernel::brk(0);
  return is_program_memory(program) && is_program_memory(brk) && kHighMemory.contains(address_of(&layout_fits)) &&
         kHighMemory.contains(address_of(__libc_stack_end));
}

// Libraries are searched in the order of this list. Behind the C library the runtime would see no allocation and no
// lock, which happens when only a library of the program was rebuilt.
bool stands_before_c_library() {
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    if (module->l_ld == _DYNAMIC) return true;
    if (std::string_view(module->l_name).ends_with("/libc.so.6")) return false;
  }
  return true;
}

}  // namespace

char** initial_arguments() { return static_cast<char**>(__libc_stack_end) + 1; }

char** initial_environment() { return initial_arguments() + *static_cast<long*>(__libc_stack_end) + 1; }

const char* initial_variable(std::string_view name) {
  for (char** entry = initial_environment(); *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with(name) && text.size() > name.size() && text[name.size()] == '=')
      return *entry + name.size() + 1;
  }
  return nullptr;
}

Range mapping_around(uptr address) {
  Range found;
  for_each_process_mapping([&](const ProcessMapping& mapping) {
    if (mapping.range.contains(address)) found = mapping.range;
  });
  return found;
}

void claim_address_space() {
  static constinit bool is_claimed = false;
  if (std::exchange(is_claimed, true)) return;
  if (!stands_before_c_library()) fatal(kLoadAdvice);
  if (const rlimit space = limit_of(RLIMIT_AS); space.rlim_cur != RLIM_INFINITY) {
    if (!set_limit(RLIMIT_AS, {RLIM_INFINITY, RLIM_INFINITY}) || space.rlim_max != RLIM_INFINITY) {
      set_limit(RLIMIT_AS, space);
      give_up("it reserves terabytes of addresses, but their size is limited. Run without 'ulimit -v'.");
    }
  }
  const int error = layout_fits() ? map_planes() : EEXIST;
  if (error == 0) return;
  if (error != EEXIST) {
    give_up(
        "the kernel refuses to reserve terabytes of addresses. Run without 'ulimit -d', and with the sysctl "
        "vm.overcommit_memory at 0 or 1.");
  }

  if (const rlimit stack = limit_of(RLIMIT_STACK); stack.rlim_cur > kLargestStack) {
    // The C library takes the limit as the size of each thread's stack too, so it should be no larger than needed.
    set_limit(RLIMIT_STACK, {kGiB, stack.rlim_max});
    run_again("the stack is unlimited. Run with 'ulimit -s 1048576' or less.");
  }
  constexpr std::string_view kAdvice =
      "other mappings are in its way. Run under 'setarch -R', or set the sysctl vm.mmap_rnd_bits to 28 and "
      "vm.legacy_va_layout to 0.";
  const long present = kernel::personality(0xffffffff);
  const long wanted = (present | ADDR_NO_RANDOMIZE) & ~long{ADDR_COMPAT_LAYOUT};
  if (failed(present) || present == wanted || getauxval(AT_SECURE) != 0 || failed(kernel::personality(wanted))) {
    give_up(kAdvice);
  }
  run_again(kAdvice);
}

Range prepare_main_stack() {
  const rlimit limit = limit_of(RLIMIT_STACK);
  const uptr top = round_up(address_of(__libc_stack_end), kPageSize);
  const usize size = std::min<usize>(limit.rlim_cur, kLargestStack);
  // The kernel keeps at least 128 MiB free below the stack, and checks the limit only when the stack grows. So
  // growing it once under a higher limit gives the room, and leaves the limit as the program's children expect it.
  const usize enlarged = std::min({4 * size, 96 * kMiB, limit.rlim_max});
  if (enlarged <= size || !set_limit(RLIMIT_STACK, {enlarged, limit.rlim_max})) return {top - size, top};
  const uptr bottom = round_up(top - enlarged + enlarged / 8, kPageSize);
  // The kernel's own write grows the stack, and fails without a signal if it cannot.
  const bool grown = kernel::prlimit64(0, RLIMIT_STACK, nullptr, bottom) == 0;
  set_limit(RLIMIT_STACK, limit);
  return {grown ? bottom : top - size, top};
}

}  // namespace omnisan
