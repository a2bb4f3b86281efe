// The numbers of DWARF 2 to 5, and of the GNU extensions, that the symbolizer has a use for.
#pragma once

#include "abi/types.h"

namespace omnisan::dwarf {

enum class Tag : u16 {
  kInlinedSubroutine = 0x1d,
  kSubprogram = 0x2e,
  kVariable = 0x34,
};

enum class Attribute : u16 {
  kLocation = 0x02,
  kName = 0x03,
  kStatementList = 0x10,
  kLowPc = 0x11,
  kHighPc = 0x12,
  kCompilationDirectory = 0x1b,
  kAbstractOrigin = 0x31,
  kDeclarationFile = 0x3a,
  kDeclarationLine = 0x3b,
  kSpecification = 0x47,
  kRanges = 0x55,
  kCallColumn = 0x57,
  kCallFile = 0x58,
  kCallLine = 0x59,
  kLinkageName = 0x6e,
  kStringOffsetsBase = 0x72,
  kAddressBase = 0x73,
  kRangeListsBase = 0x74,
  kDwoName = 0x76,
  kMipsLinkageName = 0x2007,
  kGnuDwoName = 0x2130,
  kGnuDwoId = 0x2131,
  kGnuRangesBase = 0x2132,
  kGnuAddressBase = 0x2133,
};

enum class Form : u16 {
  kNone = 0x00,
  kAddress = 0x01,
  kBlock2 = 0x03,
  kBlock4 = 0x04,
  kData2 = 0x05,
  kData4 = 0x06,
  kData8 = 0x07,
  kString = 0x08,
  kBlock = 0x09,
  kBlock1 = 0x0a,
  kData1 = 0x0b,
  kFlag = 0x0c,
  kSignedData = 0x0d,
  kStringOffset = 0x0e,
  kUnsignedData = 0x0f,
  kSectionReference = 0x10,
  kReference1 = 0x11,
  kReference2 = 0x12,
  kReference4 = 0x13,
  kReference8 = 0x14,
  kReference = 0x15,
  kIndirect = 0x16,
  kSectionOffset = 0x17,
  kExpression = 0x18,
  kFlagPresent = 0x19,
  kStringIndex = 0x1a,
  kAddressIndex = 0x1b,
  kSupplementReference4 = 0x1c,
  kSupplementString = 0x1d,
  kData16 = 0x1e,
  kLineStringOffset = 0x1f,
  kTypeSignature = 0x20,
  kImplicitConstant = 0x21,
  kLocationListIndex = 0x22,
  kRangeListIndex = 0x23,
  kSupplementReference8 = 0x24,
  kStringIndex1 = 0x25,
  kStringIndex2 = 0x26,
  kStringIndex3 = 0x27,
  kStringIndex4 = 0x28,
  kAddressIndex1 = 0x29,
  kAddressIndex2 = 0x2a,
  kAddressIndex3 = 0x2b,
  kAddressIndex4 = 0x2c,
  kGnuAddressIndex = 0x1f01,
  kGnuStringIndex = 0x1f02,
  kGnuSupplementReference = 0x1f20,
  kGnuSupplementString = 0x1f21,
  kLlvmAddressIndexAndOffset = 0x2001,
};

enum class UnitType : u8 {
  kCompile = 1,
  kType = 2,
  kPartial = 3,
  kSkeleton = 4,
  kSplitCompile = 5,
  kSplitType = 6,
};

}  // namespace omnisan::dwarf
