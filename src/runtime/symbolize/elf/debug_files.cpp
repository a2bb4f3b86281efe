#include "symbolize/elf/debug_files.h"

#define ZLIB_CONST
#include <zlib.h>

#include "symbolize/elf/decompress.h"
#include "symbolize/support/path.h"

namespace omnisan {
namespace {

constexpr std::string_view kSystemDirectory = "/usr/lib/debug";

u32 checksum(const ElfFile& file) {
  const Bytes bytes = file.bytes().bytes(file.bytes().size());
  return crc32_z(0, bytes.data(), bytes.size());
}

struct SupplementLink {
  std::string_view path;
  Bytes id;
};

// DWARF 5's form of the link, in which the supplement carries the same id in a section of the same name.
SupplementLink read_debug_sup(const ElfFile& file) {
  Reader section = file.contents(".debug_sup");
  section.skip(sizeof(u16) + sizeof(u8));  // the version, and which end of the link this is
  const std::string_view path = section.string();
  return {path, section.bytes(section.unsigned_leb128())};
}

SupplementLink read_supplement_link(const ElfFile& file) {
  Reader section = file.contents(".gnu_debugaltlink");
  if (section.empty()) return read_debug_sup(file);
  const std::string_view path = section.string();
  return {path, section.bytes(section.remaining())};
}

}  // namespace

template <typename Search>
ElfFile* DebugFileFinder::search_directories(const Search& search) const {
  for (const std::string_view directory : directories_) {
    if (ElfFile* file = search(directory)) return file;
  }
  return search(kSystemDirectory);
}

ElfFile* DebugFileFinder::open_build(std::string_view path, Bytes build_id) const {
  ElfFile* file = ElfFile::open(arena_, path);
  return file != nullptr && same_bytes(file->build_id(), build_id) ? file : nullptr;
}

ElfFile* DebugFileFinder::by_build_id(Bytes build_id) const {
  if (build_id.empty()) return nullptr;
  return search_directories([&](std::string_view directory) {
    Path path;
    (path << directory << "/.build-id/").put_digits(build_id[0], 16, 2) << '/';
    for (const u8 byte : build_id.subspan(1)) path.put_digits(byte, 16, 2);
    return open_build((path << ".debug").view(), build_id);
  });
}

ElfFile* DebugFileFinder::by_debug_link(const ElfFile& binary) const {
  Reader link = binary.contents(".gnu_debuglink");
  const std::string_view name = link.string();
  const u32 wanted_checksum = link.at(round_up(link.offset(), 4)).read<u32>();
  if (name.empty()) return nullptr;

  const auto open = [&](std::string_view root, std::string_view directory, std::string_view folder) -> ElfFile* {
    Path path;
    ElfFile* file = open_build((path << root << directory << folder << name).view(), binary.build_id());
    // The link may bear the binary's own name.
    if (file == nullptr || file->path() == binary.path()) return nullptr;
    // The checksum takes reading the whole file, which a build id spares.
    return !binary.build_id().empty() || checksum(*file) == wanted_checksum ? file : nullptr;
  };
  const std::string_view directory = directory_of(binary.path());
  if (ElfFile* file = open("", directory, "")) return file;
  if (ElfFile* file = open("", directory, ".debug/")) return file;
  return search_directories([&](std::string_view root) { return open(root, directory, ""); });
}

ElfFile* DebugFileFinder::supplement_of(const ElfFile& debug_file) const {
  const SupplementLink link = read_supplement_link(debug_file);
  if (link.path.empty()) return nullptr;
  const auto open = [&](std::string_view directory, std::string_view name) -> ElfFile* {
    Path path;
    join_path(path, {directory, name});
    ElfFile* file = ElfFile::open(arena_, path.view());
    if (file == nullptr) return nullptr;
    return same_bytes(file->build_id(), link.id) || same_bytes(read_debug_sup(*file).id, link.id) ? file : nullptr;
  };
  if (ElfFile* file = open(directory_of(debug_file.path()), link.path)) return file;
  if (ElfFile* file = by_build_id(link.id)) return file;

  // A debug package that was unpacked somewhere else still names the system's directory.
  if (!link.path.starts_with(kSystemDirectory) || link.path.size() == kSystemDirectory.size()) return nullptr;
  std::string_view inside = link.path;
  inside.remove_prefix(kSystemDirectory.size() + 1);
  return search_directories([&](std::string_view directory) { return open(directory, inside); });
}

ElfFile* DebugFileFinder::embedded_in(const ElfFile& binary) const {
  return ElfFile::parse(arena_, {decompress_xz(arena_, binary.contents(".gnu_debugdata")), binary.path()});
}

}  // namespace omnisan
