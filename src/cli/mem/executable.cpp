#include "cli/mem/executable.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace omnisan::mem {
namespace {

// Zeros where the file ends too soon.
template <typename Record>
Record read_at(std::ifstream& file, u64 offset) {
  Record record{};
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&record), sizeof record) ? record : Record{};
}

std::vector<std::string> read_needed(std::ifstream& file, const std::vector<Elf64_Phdr>& segments,
                                     const Elf64_Phdr& dynamic) {
  std::vector<u64> name_offsets;
  u64 strings = 0;
  for (u64 at = 0; at < dynamic.p_filesz; at += sizeof(Elf64_Dyn)) {
    const auto entry = read_at<Elf64_Dyn>(file, dynamic.p_offset + at);
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == DT_NEEDED) name_offsets.push_back(entry.d_un.d_val);
    if (entry.d_tag == DT_STRTAB) strings = entry.d_un.d_ptr;
  }
  const auto holder = std::ranges::find_if(segments, [strings](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && strings - segment.p_vaddr < segment.p_filesz;
  });
  std::vector<std::string> names;
  if (holder == segments.end()) return names;
  for (const u64 offset : name_offsets) {
    file.clear();
    file.seekg(static_cast<std::streamoff>(strings - holder->p_vaddr + holder->p_offset + offset));
    std::getline(file, names.emplace_back(), '\0');
  }
  return names;
}

}  // namespace

std::optional<Executable> Executable::read(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  Executable executable;
  executable.is_x86_64 = header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_X86_64;
  if (!executable.is_x86_64) return executable;

  std::vector<Elf64_Phdr> segments(header.e_phnum);
  for (usize index = 0; index < segments.size(); ++index) {
    segments[index] = read_at<Elf64_Phdr>(file, header.e_phoff + index * sizeof(Elf64_Phdr));
  }
  Range loaded{~uptr{0}, 0};
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_INTERP) executable.has_interpreter = true;
    if (segment.p_type == PT_DYNAMIC) executable.needed_libraries = read_needed(file, segments, segment);
    if (segment.p_type != PT_LOAD) continue;
    loaded.begin = std::min(loaded.begin, round_down(segment.p_vaddr, kPageSize));
    loaded.end = std::max(loaded.end, round_up(segment.p_vaddr + segment.p_memsz, kPageSize));
  }
  executable.loaded_size = loaded.empty() ? 0 : loaded.size();
  return executable;
}

}  // namespace omnisan::mem
