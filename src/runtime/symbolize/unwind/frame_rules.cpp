#include "symbolize/unwind/frame_rules.h"

#include "symbolize/unwind/expression.h"
#include "symbolize/unwind/rule_program.h"

namespace omnisan::unwind {
namespace {

Reader take_record(Reader table) { return table.take(table.read<u32>()); }

bool read_common_part(Reader record, CommonPart& common) {
  const u32 id = record.read<u32>();
  const u8 version = record.read<u8>();
  const std::string_view augmentation = record.string();
  common.code_factor = record.unsigned_leb128();
  common.data_factor = record.signed_leb128();
  const u64 return_register = version == 1 ? record.read<u8>() : record.unsigned_leb128();
  if (id != 0 || (version != 1 && version != 3) || return_register != kProgramCounter) return false;

  common.has_augmentation = augmentation.starts_with('z');
  if (!common.has_augmentation && !augmentation.empty()) return false;
  Reader data = record.take(common.has_augmentation ? record.unsigned_leb128() : 0);
  for (const char letter : augmentation) {
    if (letter == 'R') common.pointer_encoding = data.read<u8>();
    if (letter == 'P') read_pointer(data, data.read<u8>());  // the personality routine
    if (letter == 'L') data.skip(1);                         // how handler tables are pointed to
    if (letter == 'S') common.is_signal_frame = true;
  }
  common.instructions = record;
  return record.ok() && data.ok();
}

}  // namespace

// The index is sorted by the functions' addresses. Every linker writes it in this one encoding.
UnwindTable::Neighbours UnwindTable::find_descriptions(uptr pc) const {
  constexpr u8 kSigned32FromIndex = 0x3b;
  struct Header {
    u8 version, table_encoding, count_encoding, item_encoding;
  };
  struct Item {
    i32 function, description;
  };
  Reader index = at(index_);
  const auto header = index.read<Header>();
  read_pointer(index, header.table_encoding);
  const u64 count = read_pointer(index, header.count_encoding);
  if (header.version != 1 || header.item_encoding != kSigned32FromIndex || count > index.remaining() / sizeof(Item)) {
    return {};
  }
  const Reader items = index.take(count * sizeof(Item));
  Neighbours found;
  for (u64 low = 0, high = count; low < high;) {
    const u64 middle = (low + high) / 2;
    const auto item = items.at(middle * sizeof(Item)).read<Item>();
    if (index_ + item.function <= pc) {
      found.before = index_ + item.description;
      low = middle + 1;
    } else {
      found.after = index_ + item.description;
      high = middle;
    }
  }
  return found;
}

struct UnwindTable::Description {
  Range function;
  CommonPart common;
  Reader instructions;
};

bool UnwindTable::read_description(uptr address, Description& description) const {
  Reader record = take_record(at(address));
  const uptr start = record.address();
  const u32 distance = record.read<u32>();
  CommonPart& common = description.common;
  if (distance == 0 || !read_common_part(take_record(at(start - distance)), common)) return false;

  const uptr function = read_pointer(record, common.pointer_encoding);
  description.function = {function, function + read_pointer(record, common.pointer_encoding & kPointerFormatMask)};
  if (common.has_augmentation) record.skip(record.unsigned_leb128());
  description.instructions = record;
  return record.ok();
}

bool UnwindTable::find(uptr pc, FrameRules& rules) const {
  Description found;
  return read_description(find_descriptions(pc).before, found) && found.function.contains(pc) &&
         run_rule_program(found.common, found.instructions,
                          {.function = found.function.begin, .pc = pc, .module = module_.address()}, rules);
}

Range UnwindTable::function_from(uptr pc) const {
  const Neighbours neighbours = find_descriptions(pc);
  if (Description found; read_description(neighbours.before, found) && found.function.contains(pc))
    return found.function;
  Description next;
  return read_description(neighbours.after, next) ? next.function : Range{};
}

bool UnwindTable::apply(const FrameRules& rules, Registers& registers, StackMemory& memory) const {
  const Registers callee = registers;
  std::optional<u64> frame_address;
  const auto value_of = [&](const Rule& rule) -> std::optional<u64> {
    std::optional<u64> value;
    if (rule.kind == Rule::kSavedAtExpression || rule.kind == Rule::kIsExpression) {
      Reader block = module_.at(rule.offset);
      value = evaluate(block.take(block.unsigned_leb128()), frame_address, callee, memory);
    } else if (rule.kind != Rule::kUndefined) {
      value = rule.kind == Rule::kIsRegisterPlusOffset ? callee.get(rule.source_register) : frame_address;
      if (value) *value += rule.offset;
    }
    const bool is_saved = rule.kind == Rule::kSavedAtOffset || rule.kind == Rule::kSavedAtExpression;
    return value && is_saved ? memory.read(*value) : value;
  };

  frame_address = value_of(rules.frame_address);
  if (!frame_address) return false;
  registers.set(kStackPointer, frame_address);
  registers.set(kProgramCounter, std::nullopt);
  for (unsigned number = 0; number < kRegisterCount; ++number) {
    if (rules.registers[number].kind != Rule::kUnchanged) registers.set(number, value_of(rules.registers[number]));
  }
  return true;
}

}  // namespace omnisan::unwind
