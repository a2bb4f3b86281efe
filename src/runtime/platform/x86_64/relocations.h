// The relocations of x86-64 by which the loader stores a function's address.
#pragma once

#include <elf.h>

namespace omnisan {

// The slot of a direct call. With lazy binding it points into its own module until the first call.
inline bool is_call_slot(const Elf64_Rela& relocation) { return ELF64_R_TYPE(relocation.r_info) == R_X86_64_JUMP_SLOT; }

// The slot from which code takes a symbol's address.
inline bool is_address_slot(const Elf64_Rela& relocation) {
  return ELF64_R_TYPE(relocation.r_info) == R_X86_64_GLOB_DAT;
}

// A pointer among the module's data, as in a table of virtual functions.
inline bool is_pointer_in_data(const Elf64_Rela& relocation) {
  return ELF64_R_TYPE(relocation.r_info) == R_X86_64_64 && relocation.r_addend == 0;
}

}  // namespace omnisan
