// A module's functions and imports, read from its memory. It takes none of the loader's locks, so the caller must know
// that the module stays loaded.
#pragma once

#include <link.h>

#include <optional>
#include <span>
#include <string_view>

#include "abi/types.h"
#include "platform/compiler.h"

namespace omnisan {

class LoadedModule {
 public:
  // Empty if `address` lies in none.
  static std::optional<LoadedModule> at(uptr address);

  // The same for all of its addresses, and for no other module that is loaded.
  uptr identity() const { return address_of(map_); }

  // Without its folder. Empty for the executable.
  std::string_view file_name() const;

  // By the unwind table: the function that holds `pc`, or else the first after it. Empty if there is none.
  Range function_from(uptr pc) const;

  // Whether only the loader writes to `slot`, an address in the module's data.
  bool is_fixed(uptr slot) const;

  // The function that a call through `slot` reaches, even if lazy binding has not filled it yet. Zero if there is none.
  uptr target_of(uptr slot) const;

 private:
  explicit LoadedModule(const link_map* map) : map_(map) {}

  u64 dynamic_value(i64 tag) const;
  template <typename T>
  const T* dynamic_table(i64 tag) const;
  std::span<const Elf64_Rela> lazy_imports() const;
  uptr definition_of(std::string_view name) const;

  const link_map* map_;
  Range range_;
  uptr unwind_index_ = 0;
};

}  // namespace omnisan
