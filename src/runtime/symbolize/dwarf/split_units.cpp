#include "symbolize/dwarf/split_units.h"

#include "symbolize/support/path.h"

namespace omnisan::dwarf {
namespace {

// A package's index is this header; a hash table, as ids and then row numbers; the section of each column; and two
// tables with a row for each unit, of its offsets and of its sizes in those sections.
struct IndexHeader {
  u32 version;  // 2 with DWARF 4, and 5 with DWARF 5
  u32 columns;
  u32 units;
  u32 buckets;
};

// Rows count from one; zero means that `id` is not there.
u32 find_row(Reader ids, Reader rows, u64 buckets, u64 id) {
  const u64 mask = buckets - 1;
  const u64 step = (id >> 32 & mask) | 1;
  for (u64 probe = 0; probe < buckets; ++probe) {
    const u64 bucket = (id + probe * step) & mask;
    const u32 row = rows.at(bucket * sizeof(u32)).read<u32>();
    if (row == 0 || ids.at(bucket * sizeof(u64)).read<u64>() == id) return row;
  }
  return 0;
}

Reader* section_of_column(Sections& sections, u32 kind, u32 version) {
  switch (kind) {
    case 1: return &sections.info;
    case 3: return &sections.abbreviations;
    case 6: return &sections.string_offsets;
    case 8: return version == 5 ? &sections.range_lists : nullptr;
    default: return nullptr;
  }
}

}  // namespace

Unit* SplitUnits::find(Unit& skeleton) {
  const Entry root = skeleton.root();
  const std::string_view name =
      skeleton.string(root.value(skeleton.encoding().version == 5 ? Attribute::kDwoName : Attribute::kGnuDwoName));
  if (name.empty()) return nullptr;
  if (Unit* unit = find_in_package(skeleton)) return unit;
  if (Unit* unit = find_in_object(skeleton, skeleton.compilation_directory(), name)) return unit;
  // The build may have been moved, or its files gathered beside the binary.
  if (Unit* unit = find_in_object(skeleton, directory_of(binary_path_), name)) return unit;
  return find_in_object(skeleton, directory_of(binary_path_), name_of(name));
}

SplitUnits::Package* SplitUnits::open_package() {
  for (const std::string_view stem : {binary_path_, debug_file_path_}) {
    Path path;
    if (const ElfFile* file = ElfFile::open(arena_, (path << stem << ".dwp").view())) {
      return arena_.make<Package>(Sections::of(*file, ".dwo"), file->contents(".debug_cu_index"));
    }
  }
  return nullptr;
}

Unit* SplitUnits::find_in_package(Unit& skeleton) {
  const Package* package = package_.get([&] { return open_package(); });
  if (package == nullptr) return nullptr;
  Reader index = package->index;
  const auto header = index.read<IndexHeader>();
  const Reader ids = index.take(header.buckets * sizeof(u64));
  const Reader rows = index.take(header.buckets * sizeof(u32));
  const u64 row = find_row(ids, rows, header.buckets, skeleton.split_id());
  if (row == 0 || row > header.units) return nullptr;

  const u64 row_size = header.columns * sizeof(u32);
  Reader kinds = index.take(row_size);
  Reader offsets = index.take(header.units * row_size).at((row - 1) * row_size);
  Reader sizes = index.take(header.units * row_size).at((row - 1) * row_size);
  Sections sections = package->sections;
  while (!kinds.at_end()) {
    Reader* section = section_of_column(sections, kinds.read<u32>(), header.version);
    const u32 offset = offsets.read<u32>();
    const u32 size = sizes.read<u32>();
    if (section != nullptr) *section = section->slice(offset, size);
  }
  return find_in_sections(skeleton, sections);
}

Unit* SplitUnits::find_in_object(Unit& skeleton, std::string_view directory, std::string_view name) {
  Path path;
  join_path(path, {directory, name});
  const ElfFile* file = ElfFile::open(arena_, path.view());
  if (file == nullptr) return nullptr;
  Sections sections = Sections::of(*file, ".dwo");
  // GCC gives each type unit a section of its own, with the same name.
  for (const ElfFile::Section& section : file->sections()) {
    if (section.name != ".debug_info.dwo") continue;
    sections.info = file->contents(section);
    if (Unit* unit = find_in_sections(skeleton, sections)) return unit;
  }
  return nullptr;
}

Unit* SplitUnits::find_in_sections(Unit& skeleton, const Sections& sections) {
  auto* file = arena_.make<DwarfFile>(arena_, sections, nullptr, &skeleton);
  for (usize number = 0; file != nullptr && file->has_unit(number); ++number) {
    Unit* unit = file->unit(number);
    if (unit != nullptr && unit->split_id() == skeleton.split_id()) return unit;
  }
  return nullptr;
}

}  // namespace omnisan::dwarf
