#include "symbolize/support/side_stack.h"

#include <sys/mman.h>

#include <csignal>

#include "base/mapping.h"
#include "base/system_call.h"
#include "platform/x86_64/stack_switches.h"

namespace omnisan {
namespace {

// Address space only: it is what the demangler could ask for on the worst name that it is given.
constexpr usize kStackSize = 32 * kMiB;

using Work = const FunctionRef<void()>;

}  // namespace

bool SideStack::run(FunctionRef<void()> work) {
  if (top_ == 0) {
    void* pages = try_map_pages(kStackSize);
    if (pages == nullptr) return false;
    kernel::mprotect(pages, kPageSize, PROT_NONE);
    top_ = address_of(pages) + kStackSize;
    advise({address_of(pages), top_}, MADV_NOHUGEPAGE);
  }
  // A sandbox that answers system calls from a SIGSYS handler would kill a thread that blocks it.
  const u64 blocked = ~(u64{1} << (SIGSYS - 1));
  u64 earlier = 0;
  kernel::rt_sigprocmask(SIG_BLOCK, &blocked, &earlier, sizeof blocked);
  call_on_stack(&work, [](const void* called) { (*static_cast<Work*>(called))(); }, top_);
  kernel::rt_sigprocmask(SIG_SETMASK, &earlier, nullptr, sizeof earlier);
  return true;
}

}  // namespace omnisan
