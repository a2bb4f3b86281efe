// Decodes as much of an instruction as tells its length, where it leads, and whether it can order threads.
#pragma once

#include <algorithm>
#include <string_view>

#include "platform/compiler.h"

namespace omnisan {

struct Instruction {
  enum class Kind : u8 {
    kOther,
    kUnknown,
    kAtomic,       // a locked change of memory that another thread can see
    kFence,        // or a system call
    kBranch,       // a call or a jump to `target`
    kThroughSlot,  // the same, to the address that is stored at `target`
    kComputed,     // the same, to any address
    kAddsRegisters,
    kMarksBranchTarget,
  };

  Kind kind = Kind::kOther;
  bool goes_on = true;  // the next instruction can run after it
  uptr end = 0;
  uptr target = 0;
};

namespace detail {

// What follows each opcode. A capital letter is the small one after a ModRM byte.
//   . nothing   m ModRM   b 1 byte   w 2 bytes   e 3 bytes   d 4 bytes   z 2 or 4 bytes   v 2, 4 or 8 bytes
//   a an address   p it is a prefix   x it leads to another table   ? it is no instruction
inline constexpr std::string_view kOneByteOperands =
    "mmmmbz??mmmmbz?x"
    "mmmmbz??mmmmbz??"
    "mmmmbzp?mmmmbzp?"
    "mmmmbzp?mmmmbzp?"
    "pppppppppppppppp"
    "................"
    "??xmppppzZbB...."
    "bbbbbbbbbbbbbbbb"
    "BZ?Bmmmmmmmmmmmm"
    "..........?....."
    "aaaa....bz......"
    "bbbbbbbbvvvvvvvv"
    "BBw.xxBZe.w..b?."
    "mmmm???.mmmmmmmm"
    "bbbbbbbbdd?b...."
    "p.pp..mm......mm";
inline constexpr std::string_view kTwoByteOperands =
    "mmmm?.....?.?m.B"
    "mmmmmmmmmmmmmmmm"
    "mmmm????mmmmmmmm"
    "......?.x?x?????"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "BBBBmmm.mmmmmmmm"
    "dddddddddddddddd"
    "mmmmmmmmmmmmmmmm"
    "...mBmmm...mBmmm"
    "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm";

class Decoder {
 public:
  explicit Decoder(uptr address) : at_(pointer_to<const u8>(address)) {}

  Instruction decode() {
    read_prefixes();
    const char operands = read_opcode();
    if (operands == '?') return {Instruction::Kind::kUnknown, false, address_of(at_)};
    if (operands == 'm' || operands == 'B' || operands == 'Z') read_modrm();
    at_ += immediate_size(operands);
    Instruction instruction{.end = address_of(at_)};
    if (table_ == 0) classify_one_byte(instruction);
    if (table_ == 1 && !is_vector_) classify_two_byte(instruction);
    // Compilers write a fence as a locked change of the stack's top by nothing.
    if (is_locked_) instruction.kind = is_on_stack_top_ ? Instruction::Kind::kFence : Instruction::Kind::kAtomic;
    return instruction;
  }

 private:
  static constexpr u8 kMostPrefixes = 14;

  u8 operation() const { return modrm_ >> 3 & 7; }
  bool has_memory_operand() const { return modrm_ < 0xc0; }
  bool is_relative_to_pc() const { return (modrm_ & 0xc7) == 5; }
  i32 last_four_bytes() const { return load_unaligned<i32>(at_ - 4); }

  void read_prefixes() {
    for (u8 count = 0; count < kMostPrefixes && kOneByteOperands[*at_] == 'p'; ++count) {
      const u8 prefix = *at_++;
      is_locked_ |= prefix == 0xf0;
      is_narrow_ |= prefix == 0x66;
      has_short_address_ |= prefix == 0x67;
      rex_ = (prefix & 0xf0) == 0x40 ? prefix : 0;
    }
  }

  // Returns the letter of its operands.
  char read_opcode() {
    opcode_ = *at_++;
    if (opcode_ == 0x0f) {
      table_ = *at_ == 0x38 ? 2 : *at_ == 0x3a ? 3 : 1;
      if (table_ != 1) ++at_;
    } else if (opcode_ == 0xc5) {
      start_vector(1, 1);
    } else if (opcode_ == 0xc4 || (opcode_ == 0x8f && (*at_ & 0x1f) >= 8)) {
      start_vector(*at_ & 0x1f, 2);
    } else if (opcode_ == 0x62) {
      start_vector(*at_ & 7, 3);
    } else {
      const char operands = kOneByteOperands[opcode_];
      return operands == 'p' ? '?' : operands;
    }
    opcode_ = *at_++;
    switch (table_) {
      case 1: return kTwoByteOperands[opcode_] == 'x' ? '?' : kTwoByteOperands[opcode_];
      case 2:
      case 5:
      case 6:
      case 9: return 'm';
      case 3:
      case 8: return 'B';
      case 10: return 'Z';
      default: return '?';
    }
  }

  // VEX, EVEX or XOP.
  void start_vector(u8 table, usize rest_of_prefix) {
    table_ = table;
    at_ += rest_of_prefix;
    is_vector_ = true;
  }

  void read_modrm() {
    modrm_ = *at_++;
    if (!has_memory_operand()) return;
    const bool has_index_byte = (modrm_ & 7) == 4;
    const u8 base = has_index_byte ? *at_++ : modrm_;
    is_on_stack_top_ = has_index_byte && base == 0x24 && (rex_ & 3) == 0 && opcode_ == 0x83;
    const u8 mode = modrm_ >> 6;
    at_ += mode == 1 ? 1 : mode == 2 || (base & 7) == 5 ? 4 : 0;
  }

  usize immediate_size(char operands) const {
    const bool is_wide = (rex_ & 8) != 0;
    const usize usual = is_narrow_ && !is_wide ? 2 : 4;
    // Of this group only `test` has one.
    if (table_ == 0 && (opcode_ & 0xfe) == 0xf6 && operation() < 2) return opcode_ == 0xf6 ? 1 : usual;
    switch (operands) {
      case 'b':
      case 'B': return 1;
      case 'w': return 2;
      case 'e': return 3;
      case 'd': return 4;
      case 'z':
      case 'Z': return usual;
      case 'v': return is_wide ? 8 : usual;
      case 'a': return has_short_address_ ? 4 : 8;
      default: return 0;
    }
  }

  void branch(Instruction& instruction, i32 distance) const {
    instruction.kind = Instruction::Kind::kBranch;
    instruction.target = instruction.end + distance;
    instruction.goes_on = table_ != 0 || (opcode_ != 0xe9 && opcode_ != 0xeb);
  }

  void classify_one_byte(Instruction& instruction) const {
    using enum Instruction::Kind;
    if ((opcode_ & 0xf0) == 0x70 || (opcode_ & 0xfc) == 0xe0 || opcode_ == 0xeb) {
      branch(instruction, static_cast<signed char>(at_[-1]));
    } else if (opcode_ == 0xe8 || opcode_ == 0xe9) {
      branch(instruction, last_four_bytes());
    } else if (opcode_ == 0xff && operation() >= 2 && operation() <= 5) {
      instruction.kind = is_relative_to_pc() ? kThroughSlot : kComputed;
      if (is_relative_to_pc()) instruction.target = instruction.end + last_four_bytes();
      instruction.goes_on = operation() < 4;
    } else if ((opcode_ & 0xfe) == 0x86 && has_memory_operand()) {
      instruction.kind = kAtomic;  // xchg needs no prefix
    } else if (opcode_ == 0x01 && !has_memory_operand() && (rex_ & 8) != 0) {
      instruction.kind = kAddsRegisters;
    } else {
      constexpr u8 kReturnsAndStops[] = {0xc2, 0xc3, 0xcc, 0xf4};
      instruction.goes_on = std::ranges::find(kReturnsAndStops, opcode_) == std::end(kReturnsAndStops);
    }
  }

  void classify_two_byte(Instruction& instruction) const {
    using enum Instruction::Kind;
    if ((opcode_ & 0xf0) == 0x80) branch(instruction, last_four_bytes());
    if (opcode_ == 0x05 || (opcode_ == 0xae && modrm_ == 0xf0)) instruction.kind = kFence;  // syscall, mfence
    if (opcode_ == 0x1e && modrm_ == 0xfa) instruction.kind = kMarksBranchTarget;           // endbr64
    if (opcode_ == 0x0b) instruction.goes_on = false;                                       // ud2
  }

  const u8* at_;
  u8 rex_ = 0;
  u8 table_ = 0;
  u8 opcode_ = 0;
  u8 modrm_ = 0;
  bool is_locked_ = false;
  bool is_narrow_ = false;
  bool has_short_address_ = false;
  bool is_vector_ = false;
  bool is_on_stack_top_ = false;
};

}  // namespace detail

inline Instruction decode_instruction(uptr address) { return detail::Decoder(address).decode(); }

// A `switch` jumps to the sum of its table's address and an item of it, and so stays in its function.
inline bool is_jump_by_table(const Instruction& before, const Instruction& jump) {
  return jump.kind == Instruction::Kind::kComputed && !jump.goes_on && before.kind == Instruction::Kind::kAddsRegisters;
}

// If the code at `address` only jumps on through a slot, as the linker's stubs do, that slot. Otherwise zero.
inline uptr slot_of_stub(uptr address) {
  Instruction first = decode_instruction(address);
  if (first.kind == Instruction::Kind::kMarksBranchTarget) first = decode_instruction(first.end);
  return first.kind == Instruction::Kind::kThroughSlot && !first.goes_on ? first.target : 0;
}

// The linker's table of stubs starts with a push of the module's handle for the lazy binder.
inline bool starts_stub_table(uptr address) {
  return load_unaligned<u16>(pointer_to(address)) == 0x35ff || slot_of_stub(address) != 0;
}

}  // namespace omnisan
