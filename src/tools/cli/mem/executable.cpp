#include "tools/cli/mem/executable.h"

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

  Range loaded{~uptr{0}, 0};
  for (usize index = 0; index < header.e_phnum; ++index) {
    const auto segment = read_at<Elf64_Phdr>(file, header.e_phoff + index * sizeof(Elf64_Phdr));
    if (segment.p_type == PT_INTERP) executable.has_interpreter = true;
    if (segment.p_type != PT_LOAD) continue;
    loaded.begin = std::min(loaded.begin, round_down(segment.p_vaddr, kPageSize));
    loaded.end = std::max(loaded.end, round_up(segment.p_vaddr + segment.p_memsz, kPageSize));
  }
  executable.loaded_size = loaded.empty() ? 0 : loaded.size();
  return executable;
}

}  // namespace omnisan::mem
