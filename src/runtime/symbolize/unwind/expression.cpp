#include "symbolize/unwind/expression.h"

namespace omnisan::unwind {
namespace {

enum Operation : u8 {
  kDereference = 0x06,
  kFirstConstant = 0x08,  // unsigned and signed by turns, of 1, 2, 4 and 8 bytes
  kLastConstant = 0x0f,
  kUnsignedConstant = 0x10,
  kSignedConstant = 0x11,
  kDuplicate = 0x12,
  kDrop = 0x13,
  kOver = 0x14,
  kSwap = 0x16,
  kAnd = 0x1a,
  kMinus = 0x1c,
  kMultiply = 0x1e,
  kNegate = 0x1f,
  kNot = 0x20,
  kOr = 0x21,
  kPlus = 0x22,
  kPlusConstant = 0x23,
  kShiftLeft = 0x24,
  kShiftRight = 0x25,
  kExclusiveOr = 0x27,
  kBranch = 0x28,
  kEqual = 0x29,
  kGreaterOrEqual = 0x2a,
  kGreater = 0x2b,
  kLessOrEqual = 0x2c,
  kLess = 0x2d,
  kNotEqual = 0x2e,
  kJump = 0x2f,
  kFirstLiteral = 0x30,
  kLastLiteral = 0x4f,
  kFirstRegister = 0x70,
  kLastRegister = 0x8f,
  kNothing = 0x96,
};

std::optional<u64> combine(u8 operation, u64 a, u64 b) {
  const auto order = static_cast<i64>(a) <=> static_cast<i64>(b);
  switch (operation) {
    case kAnd: return a & b;
    case kOr: return a | b;
    case kExclusiveOr: return a ^ b;
    case kPlus: return a + b;
    case kMinus: return a - b;
    case kMultiply: return a * b;
    case kShiftLeft: return b < 64 ? a << b : 0;
    case kShiftRight: return b < 64 ? a >> b : 0;
    case kEqual: return order == 0;
    case kNotEqual: return order != 0;
    case kLess: return order < 0;
    case kLessOrEqual: return order <= 0;
    case kGreater: return order > 0;
    case kGreaterOrEqual: return order >= 0;
    default: return std::nullopt;
  }
}

u64 read_constant(Reader& code, unsigned width, bool is_signed) {
  const u64 value = code.number(width);
  const unsigned spare_bits = 64 - 8 * width;
  return is_signed ? static_cast<i64>(value << spare_bits) >> spare_bits : value;
}

class Machine {
 public:
  Machine(const Registers& registers, StackMemory& memory) : registers_(registers), memory_(memory) {}

  void push(std::optional<u64> value) {
    ok_ = ok_ && value && size_ < std::size(stack_);
    if (ok_) stack_[size_++] = *value;
  }

  std::optional<u64> run(Reader code) {
    constexpr int kMostSteps = 256;  // a branch can loop
    for (int steps = 0; ok_ && !code.at_end() && steps < kMostSteps; ++steps) step(code);
    const u64 result = pop();
    return ok_ && code.ok() && code.at_end() ? std::optional(result) : std::nullopt;
  }

 private:
  u64 pop() {
    ok_ = ok_ && size_ != 0;
    return ok_ ? stack_[--size_] : 0;
  }

  std::optional<u64> peek(usize depth) const {
    return depth < size_ ? std::optional(stack_[size_ - 1 - depth]) : std::nullopt;
  }

  void step(Reader& code) {
    const u8 operation = code.read<u8>();
    if (operation >= kFirstLiteral && operation <= kLastLiteral) return push(operation - kFirstLiteral);
    if (operation >= kFirstConstant && operation <= kLastConstant) {
      return push(read_constant(code, 1U << (operation - kFirstConstant) / 2, operation % 2 != 0));
    }
    if (operation >= kFirstRegister && operation <= kLastRegister) {
      push(registers_.get(operation - kFirstRegister));
      return push(pop() + code.signed_leb128());
    }
    switch (operation) {
      case kNothing: return;
      case kDereference: return push(memory_.read(pop()));
      case kUnsignedConstant: return push(code.unsigned_leb128());
      case kSignedConstant: return push(code.signed_leb128());
      case kDuplicate: return push(peek(0));
      case kOver: return push(peek(1));
      case kDrop: pop(); return;
      case kNegate: return push(0 - pop());
      case kNot: return push(~pop());
      case kPlusConstant: return push(pop() + code.unsigned_leb128());
      case kJump:
      case kBranch: {
        const u64 distance = read_constant(code, 2, true);
        if (code.ok() && (operation == kJump || pop() != 0)) code = code.at(code.offset() + distance);
        return;
      }
      default: break;
    }
    const u64 b = pop();
    const u64 a = pop();
    if (operation != kSwap) return push(combine(operation, a, b));
    push(b);
    push(a);
  }

  const Registers& registers_;
  StackMemory& memory_;
  u64 stack_[16];
  usize size_ = 0;
  bool ok_ = true;
};

}  // namespace

std::optional<u64> evaluate(Reader expression, std::optional<u64> initial, const Registers& registers,
                            StackMemory& memory) {
  Machine machine(registers, memory);
  if (initial) machine.push(initial);
  return machine.run(expression);
}

}  // namespace omnisan::unwind
