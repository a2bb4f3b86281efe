#include "check/crash.h"

#include "check/describe.h"
#include "shadow/memory_state.h"

namespace omnisan {
namespace {

class Registers {
 public:
  explicit Registers(const ucontext_t& context) : values_(reinterpret_cast<const uptr*>(context.uc_mcontext.gregs)) {}

  uptr pc() const { return values_[REG_RIP]; }
  uptr stack_pointer() const { return values_[REG_RSP]; }
  std::span<const uptr> general() const { return {values_, REG_RSP}; }
  bool hold(uptr value) const { return std::ranges::find(general(), value) != general().end(); }

 private:
  const uptr* values_;
};

bool is_near(uptr a, uptr b, usize reach) { return std::max(a, b) - std::min(a, b) <= reach; }

bool uses_hot_segment(uptr pc) {
  constexpr u8 kGsPrefix = 0x65;
  constexpr u8 kSizePrefix = 0x66;
  u8 code[2] = {};
  return try_read_memory(code, pc, sizeof code) && code[code[0] == kSizePrefix ? 1 : 0] == kGsPrefix;
}

// The check of an access through a wild pointer faults before the access does. This is the address that the program
// meant, to within a word, if the fault at `address` came from such a check.
std::optional<uptr> checked_address(uptr address, const Registers& registers) {
  if (uses_hot_segment(registers.pc())) return (address - kHotSegmentBase) ^ kPlaneFlip;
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

const char* cause_of_access_fault(uptr address, const siginfo_t& info) {
  if (info.si_signo == SIGBUS) return "The page has nothing behind it, as past the end of a mapped file";
  if (address < kPageSize) return "The address is in the first page: a null pointer was followed";
  if (!is_program_memory(address)) return "The program has no memory near this address";
  return info.si_code == SEGV_MAPERR ? "Nothing is mapped at this address" : "The page does not permit this access";
}

const char* cause_of_protection_fault(const Registers& registers) {
  for (int turn = 0; turn < 64; turn += 8) {
    const u64 pattern = std::rotr(fill_pattern, turn);
    if (registers.hold(pattern) || registers.hold(pattern ^ kPlaneFlip)) {
      return "An impossible address was used, and a register holds the bytes of uninitialised memory";
    }
  }
  return "An impossible address was used, or a vector was not aligned; the processor does not tell the address";
}

const char* cause_of_instruction_fault(const siginfo_t& info, uptr pc) {
  constexpr u16 kUd2 = 0x0b0f;
  if (info.si_signo == SIGFPE) {
    return info.si_code == FPE_INTDIV ? "An integer was divided by zero, or the quotient does not fit"
                                      : "A floating-point exception trapped";
  }
  u16 code = 0;
  return try_read_memory(&code, pc, sizeof code) && code == kUd2
             ? "A trap was reached, such as __builtin_trap or the end of a function that returns no value"
             : "The processor does not know this instruction";
}

Kind kind_of(int number) {
  switch (number) {
    case SIGBUS: return Kind::kBus;
    case SIGFPE: return Kind::kFpe;
    case SIGILL: return Kind::kIll;
    default: return Kind::kSegv;
  }
}

}  // namespace

void report_fault(const Thread& thread, Stack stack, const siginfo_t& info, const ucontext_t& context) {
  const Registers registers(context);
  const uptr address = address_of(info.si_addr);
  Finding finding{.kind = kind_of(info.si_signo)};
  Evidence& where = finding.add({.role = Role::kRemark, .thread = thread.id, .stack = std::move(stack)});
  if (finding.kind == Kind::kFpe || finding.kind == Kind::kIll) {
    where.name = cause_of_instruction_fault(info, registers.pc());
  } else if (info.si_code == SI_KERNEL) {
    where.name = cause_of_protection_fault(registers);
  } else if (address == registers.pc()) {
    where.name = "The program jumped to an address that holds no code";
    finding.address = address;
    describe_address(finding);
  } else if (has_run_out_of_stack(thread, address, registers.stack_pointer())) {
    finding.kind = Kind::kStackOverflow;
    where.role = Role::kStackExhausted;
    where.range = thread.machine_stack;
  } else if (const std::optional<uptr> meant = checked_address(address, registers);
             meant && info.si_signo == SIGSEGV && info.si_code == SEGV_MAPERR) {
    where.name = "A wild pointer was followed: the program has no memory near this address";
    finding.address = *meant;
  } else {
    where.role = Role::kAccess;
    where.range = {address, address};
    where.writes = is_write_fault(context);
    finding.address = address;
    finding.add({.role = Role::kRemark, .name = cause_of_access_fault(address, info)});
    describe_address(finding);
  }
  submit(finding);
}

}  // namespace omnisan
