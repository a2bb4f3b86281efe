#include "symbolize/dwarf/abbreviations.h"

namespace omnisan::dwarf {

const Abbreviation* Abbreviations::search(u64 code) {
  for (const Abbreviation& abbreviation : known_) {
    if (abbreviation.code == code) return &abbreviation;
  }
  while (read_next()) {
    if (known_.back().code == code) return &known_.back();
  }
  unread_.fail();
  return nullptr;
}

bool Abbreviations::read_next() {
  constexpr usize kMostFields = 128;
  Abbreviation abbreviation{.code = unread_.unsigned_leb128(), .size = 0};
  if (abbreviation.code == 0) return false;
  abbreviation.tag = static_cast<Tag>(unread_.unsigned_leb128());
  abbreviation.has_children = unread_.read<u8>() != 0;

  Field fields[kMostFields];
  for (usize count = 0; count < kMostFields; ++count) {
    const auto attribute = static_cast<Attribute>(unread_.unsigned_leb128());
    const auto form = static_cast<Form>(unread_.unsigned_leb128());
    if (form == Form::kNone) {
      abbreviation.fields = arena_.copy(std::span<const Field>(fields, count));
      return unread_.ok() && abbreviation.fields.size() == count && known_.push(abbreviation);
    }
    fields[count] = {attribute, form, form == Form::kImplicitConstant ? static_cast<u32>(unread_.signed_leb128()) : 0};
    abbreviation.has_code |= attribute == Attribute::kLowPc || attribute == Attribute::kRanges;
    const std::optional<u8> size = fixed_size(form, encoding_);
    abbreviation.size = abbreviation.size && size ? std::optional<u16>(*abbreviation.size + *size) : std::nullopt;
  }
  return false;
}

}  // namespace omnisan::dwarf
