#include "symbolize/dwarf/form.h"

namespace omnisan::dwarf {
namespace {

Value read_block(Reader& reader, Form form, u64 size) {
  const Bytes bytes = reader.bytes(size);
  return {form, bytes.size(), bytes.data()};
}

}  // namespace

Reader take_contribution(Reader& section, Encoding& encoding) {
  constexpr u32 kLongFormat = 0xffffffff;
  const u32 length = section.read<u32>();
  encoding.offset_size = length == kLongFormat ? 8 : 4;
  return section.take(length == kLongFormat ? section.read<u64>() : length);
}

std::optional<u8> fixed_size(Form form, Encoding encoding) {
  using enum Form;
  switch (form) {
    case kFlagPresent:
    case kImplicitConstant: return 0;
    case kData1:
    case kFlag:
    case kReference1:
    case kStringIndex1:
    case kAddressIndex1: return 1;
    case kData2:
    case kReference2:
    case kStringIndex2:
    case kAddressIndex2: return 2;
    case kStringIndex3:
    case kAddressIndex3: return 3;
    case kData4:
    case kReference4:
    case kSupplementReference4:
    case kStringIndex4:
    case kAddressIndex4: return 4;
    case kData8:
    case kReference8:
    case kSupplementReference8:
    case kTypeSignature: return 8;
    case kData16: return 16;
    case kAddress: return encoding.address_size;
    case kSectionReference: return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case kStringOffset:
    case kLineStringOffset:
    case kSectionOffset:
    case kSupplementString:
    case kGnuSupplementReference:
    case kGnuSupplementString: return encoding.offset_size;
    default: return std::nullopt;
  }
}

Value read_value(Reader& reader, Form form, Encoding encoding) {
  using enum Form;
  if (form == kIndirect) form = static_cast<Form>(reader.unsigned_leb128());
  if (const std::optional<u8> size = fixed_size(form, encoding)) {
    return *size > sizeof(u64) ? read_block(reader, form, *size) : Value{form, reader.number(*size)};
  }
  switch (form) {
    case kUnsignedData:
    case kReference:
    case kStringIndex:
    case kAddressIndex:
    case kLocationListIndex:
    case kRangeListIndex:
    case kGnuAddressIndex:
    case kGnuStringIndex: return {form, reader.unsigned_leb128()};
    case kSignedData: return {form, static_cast<u64>(reader.signed_leb128())};
    case kLlvmAddressIndexAndOffset: {
      const u64 index = reader.unsigned_leb128();
      return {form, index << 32 | reader.read<u32>()};
    }
    case kBlock1: return read_block(reader, form, reader.read<u8>());
    case kBlock2: return read_block(reader, form, reader.read<u16>());
    case kBlock4: return read_block(reader, form, reader.read<u32>());
    case kBlock:
    case kExpression: return read_block(reader, form, reader.unsigned_leb128());
    case kString: {
      const std::string_view text = reader.string();
      return {form, text.size(), reinterpret_cast<const u8*>(text.data())};
    }
    default: reader.fail(); return {};
  }
}

}  // namespace omnisan::dwarf
