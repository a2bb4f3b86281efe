#include "symbolize/dwarf/line_table.h"

namespace omnisan::dwarf {
namespace {

enum Opcode : u8 {
  kExtended = 0,
  kCopy = 1,
  kAdvanceAddress = 2,
  kAdvanceLine = 3,
  kSetFile = 4,
  kSetColumn = 5,
  kAddConstant = 8,
  kAdvanceAddressFixed = 9,
};

enum ExtendedOpcode : u8 { kEndSequence = 1, kSetAddress = 2 };

enum Content : u8 { kPath = 1, kDirectoryNumber = 2 };

}  // namespace

LineTable* LineTable::parse(Arena& arena, Unit& unit, Reader section) {
  auto* table = arena.make<LineTable>(arena, unit);
  return table != nullptr && table->read_header(take_contribution(section, table->encoding_)) ? table : nullptr;
}

bool LineTable::read_header(Reader table) {
  encoding_.version = table.read<u16>();
  if (encoding_.version < 2 || encoding_.version > 5) return false;
  if (encoding_.version == 5) table.skip(2);  // the sizes of an address and of a segment selector
  Reader header = table.take(table.number(encoding_.offset_size));
  program_ = table.take(table.remaining());

  instruction_size_ = header.read<u8>();
  header.skip(encoding_.version >= 4 ? 2 : 1);  // operations per instruction, and whether rows start statements
  const u8 line_base = header.read<u8>();
  line_base_ = line_base < 0x80 ? line_base : line_base - 0x100;
  line_range_ = header.read<u8>();
  first_special_opcode_ = header.read<u8>();
  if (line_range_ == 0 || first_special_opcode_ == 0) return false;
  operand_counts_ = header.bytes(first_special_opcode_ - 1);
  if (encoding_.version == 5) {
    read_names(header, directories_);
    read_names(header, files_);
  } else {
    read_old_names(header);
  }
  return header.ok();
}

void LineTable::read_names(Reader& header, List<Name>& names) {
  const u8 field_count = header.read<u8>();
  const Reader format = header;
  for (int skipped = 0; skipped < 2 * field_count; ++skipped) header.unsigned_leb128();
  for (u64 count = header.unsigned_leb128(); count != 0 && header.ok(); --count) {
    const u64 start = header.offset();
    Name name;
    Reader fields = format;
    for (int field = 0; field < field_count; ++field) {
      const u64 content = fields.unsigned_leb128();
      const Value value = read_value(header, static_cast<Form>(fields.unsigned_leb128()), encoding_);
      if (content == kPath) name.text = value;
      if (content == kDirectoryNumber) name.directory = value.number;
    }
    // Names that take no bytes could go on for as long as a damaged count says.
    if (header.offset() == start || !names.push(name)) header.fail();
  }
}

// Before DWARF 5 both lists count from one.
void LineTable::read_old_names(Reader& header) {
  const auto next_text = [&] { return read_value(header, Form::kString, encoding_); };
  directories_.push({});
  for (Value text = next_text(); text.number != 0; text = next_text()) directories_.push({text});
  files_.push({});
  for (Value text = next_text(); text.number != 0; text = next_text()) {
    files_.push({text, header.unsigned_leb128()});
    header.unsigned_leb128();  // the time of its last change
    header.unsigned_leb128();  // its size
  }
}

SourceFile LineTable::file(u64 number) const {
  if (number >= files_.size()) return {};
  const Name& name = files_[number];
  SourceFile file{.name = unit_.string(name.text)};
  if (file.name.empty()) return {};
  if (name.directory < directories_.size()) file.directory = unit_.string(directories_[name.directory].text);
  // In DWARF 5 the first directory is the compilation directory itself.
  if (encoding_.version < 5 || name.directory != 0) file.base = unit_.compilation_directory();
  return file;
}

OMNISAN_INLINE bool LineTable::next_row(Reader& program, Row& row) const {
  if (row.ends_sequence) row = {};
  while (!program.at_end()) {
    const u8 opcode = program.read<u8>();
    if (opcode >= first_special_opcode_) {
      const u8 step = opcode - first_special_opcode_;
      row.address += step / line_range_ * instruction_size_;
      row.line += line_base_ + step % line_range_;
      return true;
    }
    switch (opcode) {
      case kCopy: return true;
      case kAdvanceAddress: row.address += program.unsigned_leb128() * instruction_size_; break;
      case kAdvanceLine: row.line += program.signed_leb128(); break;
      case kSetFile: row.file = program.unsigned_leb128(); break;
      case kSetColumn: row.column = program.unsigned_leb128(); break;
      case kAddConstant: row.address += (255 - first_special_opcode_) / line_range_ * instruction_size_; break;
      case kAdvanceAddressFixed: row.address += program.read<u16>(); break;
      case kExtended: {
        Reader operation = program.take(program.unsigned_leb128());
        const u8 extended = operation.read<u8>();
        if (extended == kSetAddress) row.address = operation.number(operation.remaining());
        row.ends_sequence = extended == kEndSequence;
        if (row.ends_sequence) return true;
        break;
      }
      default:
        for (u8 count = operand_counts_[opcode - 1]; count != 0; --count) program.unsigned_leb128();
    }
  }
  return false;
}

void LineTable::index_runs() {
  constexpr usize kRowsInRun = 32;
  Reader program = program_;
  Row row;
  while (next_row(program, row)) {
    const bool is_discarded = row.address == 0 || row.address >= ~u64{1};
    Run run{row, program.offset()};
    for (usize rows = 1; !row.ends_sequence && next_row(program, row); ++rows) {
      if (rows < kRowsInRun && !row.ends_sequence) continue;
      if (!is_discarded) runs_.add({run.first.address, row.address}, run);
      run = {row, program.offset()};
      rows = 0;
    }
  }
}

std::optional<SourcePlace> LineTable::find(u64 address) {
  if (!std::exchange(indexed_, true)) index_runs();
  const Run* run = runs_.find(address, [](const Run& a, const Run& b) { return a.resume_at < b.resume_at; });
  if (run == nullptr) return std::nullopt;
  Reader program = program_.at(run->resume_at);
  Row found = run->first;
  for (Row row = found; next_row(program, row) && row.address <= address;) found = row;
  return SourcePlace{file(found.file), found.line, found.column};
}

}  // namespace omnisan::dwarf
