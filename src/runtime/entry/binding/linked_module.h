// A loaded module as the dynamic linker sees it: the functions that it defines, and the slots that lead to others'.
#pragma once

#include <link.h>

#include <span>
#include <string_view>

#include "base/containers/vector.h"
#include "base/function_ref.h"

namespace omnisan {

class LinkedModule {
 public:
  struct Function {
    const char* name;
    uptr address;
  };

  // A place where the loader stores the address of the symbol `name`.
  struct Slot {
    const char* name;
    uptr* place;
    bool is_in_data;
    bool may_be_unbound;  // the loader would look the name up at the first call
  };

  explicit LinkedModule(const dl_phdr_info& module);

  // Without its folder. Empty for the program.
  std::string_view file_name() const;
  bool contains(uptr address) const { return extent_.contains(address); }
  bool needs(const LinkedModule& library) const;
  bool is_instrumented() const;

  // These see only the default version of a name. `find` gives zero if there is none.
  uptr find(std::string_view name) const;
  void for_each_function(FunctionRef<void(Function)> visit) const;

  void for_each_slot(FunctionRef<void(const Slot&)> visit) const;

  // Also into the data that the loader has made read-only after relocation. It does nothing in any other constant.
  void store(uptr* place, uptr value) const;

 private:
  bool is_defined(const Elf64_Sym& symbol) const;

  const char* path_;
  uptr bias_;
  std::span<const Elf64_Phdr> segments_;
  Range extent_{~uptr{0}, 0};
  const Elf64_Dyn* dynamic_ = nullptr;
  const char* strings_ = nullptr;
  const char* soname_ = nullptr;
  const Elf64_Sym* symbols_ = nullptr;
  const Elf64_Versym* versions_ = nullptr;
  const u32* gnu_hash_ = nullptr;
  const u32* old_hash_ = nullptr;
  std::span<const Elf64_Rela> relocations_[2];
};

// In the order of their loading. Call it outside the runtime, and destroy the result inside.
Vector<LinkedModule> linked_modules();

}  // namespace omnisan
