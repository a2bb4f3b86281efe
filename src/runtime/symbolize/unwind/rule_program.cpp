#include "symbolize/unwind/rule_program.h"

#include <algorithm>

namespace omnisan::unwind {
namespace {

enum Instruction : u8 {
  kNoInstruction = 0x00,
  kSetLocation = 0x01,
  kAdvance1 = 0x02,
  kAdvance2 = 0x03,
  kAdvance4 = 0x04,
  kOffsetExtended = 0x05,
  kRestoreExtended = 0x06,
  kUndefined = 0x07,
  kSameValue = 0x08,
  kRegister = 0x09,
  kRememberState = 0x0a,
  kRestoreState = 0x0b,
  kDefineFrame = 0x0c,
  kDefineFrameRegister = 0x0d,
  kDefineFrameOffset = 0x0e,
  kDefineFrameExpression = 0x0f,
  kExpression = 0x10,
  kOffsetSigned = 0x11,
  kDefineFrameSigned = 0x12,
  kDefineFrameOffsetSigned = 0x13,
  kValueOffset = 0x14,
  kValueOffsetSigned = 0x15,
  kValueExpression = 0x16,
  kArgumentsSize = 0x2e,
  // These three have an operand in their low six bits.
  kAdvance = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,
};

class Interpreter {
 public:
  Interpreter(const CommonPart& common, ProgramAddresses addresses, FrameRules& rules)
      : common_(common), addresses_(addresses), location_(addresses.function), rules_(rules) {}

  bool run(Reader instructions) {
    code_ = instructions;
    while (!code_.at_end() && location_ <= addresses_.pc) step();
    return code_.ok();
  }

  void keep_as_initial() { initial_ = rules_; }

 private:
  // Rules for the vector registers, which no frame is found by, go nowhere.
  Rule& rule(u64 number) { return number < kRegisterCount ? rules_.registers[number] : ignored_; }
  u8 read_register() { return std::min<u64>(code_.unsigned_leb128(), kRegisterCount); }
  i32 scaled(u64 offset) const { return static_cast<i32>(offset * common_.data_factor); }
  void advance(u64 distance) { location_ += distance * common_.code_factor; }
  void restore(u64 number) { rule(number) = number < kRegisterCount ? initial_.registers[number] : Rule(); }

  Rule read_expression(Rule::Kind kind) {
    const auto place = static_cast<i32>(code_.address() - addresses_.module);
    code_.skip(code_.unsigned_leb128());
    return {kind, 0, place};
  }

  // The rule that follows a register's number.
  Rule read_rule(u8 instruction) {
    switch (instruction) {
      case kUndefined: return {Rule::kUndefined};
      case kSameValue: return {Rule::kUnchanged};
      case kRegister: return {Rule::kIsRegisterPlusOffset, read_register()};
      case kOffsetExtended: return {Rule::kSavedAtOffset, 0, scaled(code_.unsigned_leb128())};
      case kOffsetSigned: return {Rule::kSavedAtOffset, 0, scaled(code_.signed_leb128())};
      case kValueOffset: return {Rule::kIsOffset, 0, scaled(code_.unsigned_leb128())};
      case kValueOffsetSigned: return {Rule::kIsOffset, 0, scaled(code_.signed_leb128())};
      case kExpression: return read_expression(Rule::kSavedAtExpression);
      case kValueExpression: return read_expression(Rule::kIsExpression);
      default: code_.fail(); return {};
    }
  }

  void step() {
    const u8 instruction = code_.read<u8>();
    const u8 operand = instruction & 0x3f;
    Rule& frame = rules_.frame_address;
    switch (instruction < kAdvance ? instruction : instruction - operand) {
      case kNoInstruction: break;
      case kArgumentsSize: code_.unsigned_leb128(); break;
      case kSetLocation: location_ = read_pointer(code_, common_.pointer_encoding); break;
      case kAdvance: advance(operand); break;
      case kAdvance1: advance(code_.read<u8>()); break;
      case kAdvance2: advance(code_.read<u16>()); break;
      case kAdvance4: advance(code_.read<u32>()); break;
      case kOffset: rule(operand) = read_rule(kOffsetExtended); break;
      case kRestore: restore(operand); break;
      case kRestoreExtended: restore(read_register()); break;
      case kRememberState:
        if (depth_ == std::size(remembered_)) return code_.fail();
        remembered_[depth_++] = rules_;
        break;
      case kRestoreState:
        if (depth_ == 0) return code_.fail();
        rules_ = remembered_[--depth_];
        break;
      case kDefineFrame:
        frame = {Rule::kIsRegisterPlusOffset, read_register(), static_cast<i32>(code_.unsigned_leb128())};
        break;
      case kDefineFrameSigned:
        frame = {Rule::kIsRegisterPlusOffset, read_register(), scaled(code_.signed_leb128())};
        break;
      case kDefineFrameRegister: frame = {Rule::kIsRegisterPlusOffset, read_register(), frame.offset}; break;
      case kDefineFrameOffset: frame.offset = static_cast<i32>(code_.unsigned_leb128()); break;
      case kDefineFrameOffsetSigned: frame.offset = scaled(code_.signed_leb128()); break;
      case kDefineFrameExpression: frame = read_expression(Rule::kIsExpression); break;
      default: {
        const u8 number = read_register();
        rule(number) = read_rule(instruction);
      }
    }
  }

  const CommonPart& common_;
  ProgramAddresses addresses_;
  uptr location_;
  Reader code_;
  FrameRules& rules_;
  FrameRules initial_;
  FrameRules remembered_[3];  // compilers nest these one deep
  usize depth_ = 0;
  Rule ignored_;
};

}  // namespace

u64 read_pointer(Reader& reader, u8 encoding) {
  constexpr u8 kRelationMask = 0x70;
  constexpr u8 kRelativeToItself = 0x10;
  const u64 base = (encoding & kRelationMask) == kRelativeToItself ? reader.address() : 0;
  switch (encoding & kPointerFormatMask) {
    case 0x0:
    case 0x4:
    case 0xc: return base + reader.read<u64>();
    case 0x1: return base + reader.unsigned_leb128();
    case 0x2: return base + reader.read<u16>();
    case 0x3: return base + reader.read<u32>();
    case 0x9: return base + reader.signed_leb128();
    case 0xa: return base + reader.read<std::int16_t>();
    case 0xb: return base + reader.read<i32>();
    default: reader.fail(); return 0;
  }
}

bool run_rule_program(const CommonPart& common, Reader instructions, ProgramAddresses addresses, FrameRules& rules) {
  rules = {.is_signal_frame = common.is_signal_frame};
  Interpreter interpreter(common, addresses, rules);
  if (!interpreter.run(common.instructions)) return false;
  interpreter.keep_as_initial();
  return interpreter.run(instructions);
}

}  // namespace omnisan::unwind
