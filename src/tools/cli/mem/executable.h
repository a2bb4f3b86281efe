// The few facts about an ELF file that decide whether and how it can be tracked.
#pragma once

#include <filesystem>
#include <optional>

#include "abi/types.h"

namespace omnisan::mem {

struct Executable {
  bool is_x86_64 = false;  // if not, nothing else is known
  bool has_interpreter = false;
  usize loaded_size = 0;

  // Nothing if it cannot be read or is no ELF file.
  static std::optional<Executable> read(const std::filesystem::path& path);
};

}  // namespace omnisan::mem
