#include "symbolize/support/side_stack.h"

#include <sys/mman.h>

#include <csignal>

#include "base/mapping.h"
#include "base/system_call.h"

namespace omnisan {
namespace {

// Address space only: it is what the demangler could ask for on the worst name that it is given.
constexpr usize kStackSize = 32 * kMiB;

using Work = const FunctionRef<void()>;

__attribute__((naked, noinline)) void call_on_stack(Work* /*argument*/, void (* /*function*/)(Work*), uptr /*top*/) {
  asm("push %rbp\n"
      ".cfi_def_cfa_offset 16\n"
      ".cfi_offset %rbp, -16\n"
      "mov %rsp, %rbp\n"
      ".cfi_def_cfa_register %rbp\n"
      "mov %rdx, %rsp\n"
      "call *%rsi\n"
      "leave\n"
      ".cfi_def_cfa %rsp, 8\n"
      "ret\n");
}

}  // namespace

bool SideStack::run(FunctionRef<void()> work) {
  if (top_ == 0) {
    void* pages = try_map_pages(kStackSize);
    if (pages == nullptr) return false;
    system_call(SYS_mprotect, pages, kPageSize, PROT_NONE);
    top_ = address_of(pages) + kStackSize;
    advise({address_of(pages), top_}, MADV_NOHUGEPAGE);
  }
  // A sandbox that answers system calls from a SIGSYS handler would kill a thread that blocks it.
  const u64 blocked = ~(u64{1} << (SIGSYS - 1));
  u64 earlier = 0;
  system_call(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &earlier, sizeof blocked);
  call_on_stack(&work, [](Work* called) { (*called)(); }, top_);
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &earlier, nullptr, sizeof earlier);
  return true;
}

}  // namespace omnisan
