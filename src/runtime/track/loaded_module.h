// What the dynamic loader knows of the module at an address, found without its locks.
#pragma once

#include <link.h>

#include <optional>
#include <span>
#include <string_view>

#include "base/text.h"

namespace omnisan::track {

struct LoadedModule {
  const link_map* map;
  std::span<const Elf64_Phdr> segments;

  static std::optional<LoadedModule> at(uptr address);

  void write_path(Writer& out) const;
  std::span<const u8> build_id() const;
  // From its first byte to the end of its zeroed data.
  Range range() const;
};

inline std::string_view base_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

}  // namespace omnisan::track
