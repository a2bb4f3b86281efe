#include "crash/crash.h"

#include "address/describe.h"
#include "platform/x86_64/instructions.h"
#include "platform/x86_64/signal_context.h"
#include "report/reporter.h"
#include "shadow/memory_state.h"

namespace omnisan {
namespace {

bool is_near(uptr a, uptr b, usize reach) { return std::max(a, b) - std::min(a, b) <= reach; }

// Zeros if it cannot be read.
InstructionStart instruction_at(uptr pc) {
  InstructionStart code{};
  try_read_memory(&code, pc, sizeof code);
  return code;
}

// The check of an access through a wild pointer faults before the access does. This is the address that the program
// meant, to within a word, if the fault at `address` came from such a check.
std::optional<uptr> checked_address(uptr address, const SavedRegisters& registers) {
  if (uses_hot_segment(instruction_at(registers.pc()))) return (address - kHotSegmentBase) ^ kPlaneFlip;
  const uptr meant = (address - kShadowSkew) ^ kPlaneFlip;
  // The pointer and its flipped form are in registers for the access too, but then the skew does not fit.
  const bool has_pair = std::ranges::any_of(
      registers.general(), [&](uptr value) { return meant - value < kKiB && registers.hold(value ^ kPlaneFlip); });
  return has_pair ? std::optional(meant) : std::nullopt;
}

bool has_run_out_of_stack(const Thread& thread, uptr address, uptr stack_pointer) {
  const Range stack = thread.machine_stack;
  const bool has_room = stack.contains(stack_pointer) && stack_pointer - stack.begin > 64 * kKiB;
  return !has_room && is_near(address, stack_pointer, 64 * kKiB);
}

Remark cause_of_access_fault(uptr address, const siginfo_t& info) {
  if (info.si_signo == SIGBUS) return Remark::kNoBacking;
  if (address < kPageSize) return Remark::kNullPointer;
  if (!is_program_memory(address)) return Remark::kNoMemoryNear;
  return info.si_code == SEGV_MAPERR ? Remark::kNotMapped : Remark::kNotPermitted;
}

Remark cause_of_protection_fault(const SavedRegisters& registers) {
  for (int turn = 0; turn < 64; turn += 8) {
    const u64 pattern = std::rotr(fill_pattern, turn);
    if (registers.hold(pattern) || registers.hold(pattern ^ kPlaneFlip)) {
      return Remark::kUninitializedAddress;
    }
  }
  return Remark::kImpossibleAddress;
}

Remark cause_of_instruction_fault(const siginfo_t& info, uptr pc) {
  if (info.si_signo == SIGFPE) {
    return info.si_code == FPE_INTDIV ? Remark::kIntegerDivision : Remark::kFloatingPointTrap;
  }

  return is_trap(instruction_at(pc)) ? Remark::kTrap : Remark::kUnknownInstruction;
}

Kind kind_of(int number) {
  switch (number) {
    case SIGBUS: return Kind::kBus;
    case SIGFPE: return Kind::kFpe;
    case SIGILL: return Kind::kIll;
    case SIGABRT: return Kind::kAbort;
    default: return Kind::kSegv;
  }
}

}  // namespace

void report_fault(const Thread& thread, Stack stack, const siginfo_t& info, const ucontext_t& context) {
  const SavedRegisters registers(context);
  const uptr address = address_of(info.si_addr);
  Finding finding{.kind = kind_of(info.si_signo)};
  Evidence& where = finding.add({.role = Role::kRemark, .thread = thread.id, .stack = std::move(stack)});
  if (finding.kind == Kind::kAbort) {
    where.remark = Remark::kAborted;
  } else if (finding.kind == Kind::kFpe || finding.kind == Kind::kIll) {
    where.remark = cause_of_instruction_fault(info, registers.pc());
  } else if (info.si_code == SI_KERNEL) {
    where.remark = cause_of_protection_fault(registers);
  } else if (address == registers.pc()) {
    where.remark = Remark::kJumpToNoCode;
    finding.address = address;
    describe_address(finding);
  } else if (has_run_out_of_stack(thread, address, registers.stack_pointer())) {
    finding.kind = Kind::kStackOverflow;
    where.role = Role::kStackExhausted;
    where.range = thread.machine_stack;
  } else if (const std::optional<uptr> meant = checked_address(address, registers);
             meant && info.si_signo == SIGSEGV && info.si_code == SEGV_MAPERR) {
    where.remark = Remark::kWildPointer;
    finding.address = *meant;
  } else {
    where.role = Role::kAccess;
    where.range = {address, address};
    where.writes = registers.is_write_fault();
    finding.address = address;
    finding.add({.role = Role::kRemark, .remark = cause_of_access_fault(address, info)});
    describe_address(finding);
  }
  submit(finding);
}

}  // namespace omnisan
