#include "platform/x86_64/decoder.h"

#include <gtest/gtest.h>

#include <vector>

namespace omnisan {
namespace {

using Form = Instruction::Kind;

struct Encoding {
  const char* text;
  std::vector<u8> bytes;
  Form kind = Form::kOther;
};

TEST(Decoder, TellsLengthsAndKinds) {
  const Encoding encodings[] = {
      {"lock xadd %eax,(%rdi)", {0xf0, 0x0f, 0xc1, 0x07}, Form::kAtomic},
      {"lock addl $1,8(%r12)", {0xf0, 0x41, 0x83, 0x44, 0x24, 0x08, 0x01}, Form::kAtomic},
      {"lock orq $0,(%rsp)", {0xf0, 0x48, 0x83, 0x0c, 0x24, 0x00}, Form::kFence},
      {"xchg %eax,(%rdi)", {0x87, 0x07}, Form::kAtomic},
      {"xchg %eax,%edi", {0x87, 0xc7}},
      {"mfence", {0x0f, 0xae, 0xf0}, Form::kFence},
      {"movabs $0xf0f0f0f0f0f0f0f0,%rax", {0x48, 0xb8, 0xf0, 0xf0, 0xf0, 0xf0, 0xf0, 0xf0, 0xf0, 0xf0}},
      {"testw $1,(%rax)", {0x66, 0xf7, 0x00, 0x01, 0x00}},
      {"negl 0(,%rax,4)", {0xf7, 0x1c, 0x85, 0, 0, 0, 0}},
      {"vzeroupper", {0xc5, 0xf8, 0x77}},
      {"vpalignr $4,%ymm1,%ymm2,%ymm3", {0xc4, 0xe3, 0x6d, 0x0f, 0xd9, 0x04}},
      {"vmovdqu64 64(%rsi),%zmm0", {0x62, 0xf1, 0xfe, 0x48, 0x6f, 0x46, 0x01}},
      {"call *8(%rax)", {0xff, 0x50, 0x08}, Form::kComputed},
      {"jmp *16(%rip)", {0xff, 0x25, 0x10, 0, 0, 0}, Form::kThroughSlot},
      {"jne .-4", {0x75, 0xfa}, Form::kBranch},
  };
  for (const Encoding& encoding : encodings) {
    const uptr start = address_of(encoding.bytes.data());
    const Instruction instruction = decode_instruction(start);
    EXPECT_EQ(instruction.end - start, encoding.bytes.size()) << encoding.text;
    EXPECT_EQ(instruction.kind, encoding.kind) << encoding.text;
  }
}

TEST(Decoder, FindsWhereBranchesAndStubsLead) {
  const u8 jump_back[] = {0xe9, 0xf0, 0xff, 0xff, 0xff};
  const Instruction jump = decode_instruction(address_of(jump_back));
  EXPECT_EQ(jump.target, address_of(jump_back) + 5 - 16);
  EXPECT_FALSE(jump.goes_on);

  const u8 stub[] = {0xf3, 0x0f, 0x1e, 0xfa, 0xf2, 0xff, 0x25, 0x20, 0, 0, 0};
  EXPECT_EQ(slot_of_stub(address_of(stub)), address_of(stub) + sizeof stub + 0x20);
  EXPECT_EQ(slot_of_stub(address_of(jump_back)), 0U);
}

}  // namespace
}  // namespace omnisan
