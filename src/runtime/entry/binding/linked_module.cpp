#include "entry/binding/linked_module.h"

#include <sys/mman.h>

#include "entry/in_runtime.h"
#include "platform/x86_64/relocations.h"

namespace omnisan {
namespace {

// The table of DT_GNU_HASH. Each bucket leads to a run of symbols, whose last has the low bit of its hash set.
class GnuHashTable {
 public:
  explicit GnuHashTable(const u32* words)
      : buckets_(words + 4 + 2 * usize{words[2]}, words[0]), hashes_(buckets_.data() + buckets_.size() - words[1]) {}

  static u32 hash_of(std::string_view name) {
    u32 hash = 5381;
    for (const char letter : name) hash = hash * 33 + static_cast<u8>(letter);
    return hash;
  }

  std::span<const u32> buckets() const { return buckets_; }
  bool may_have_hash(u32 symbol, u32 hash) const { return (hashes_[symbol] | 1) == (hash | 1); }
  // Zero behind the last of a run.
  u32 next(u32 symbol) const { return (hashes_[symbol] & 1) != 0 ? 0 : symbol + 1; }

 private:
  std::span<const u32> buckets_;
  const u32* hashes_;
};

}  // namespace

LinkedModule::LinkedModule(const dl_phdr_info& module)
    : path_(module.dlpi_name), bias_(module.dlpi_addr), segments_(module.dlpi_phdr, module.dlpi_phnum) {
  for (const Elf64_Phdr& segment : segments_) {
    const uptr begin = bias_ + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) dynamic_ = pointer_to<Elf64_Dyn>(begin);
    if (segment.p_type == PT_LOAD) {
      extent_ = {std::min(extent_.begin, begin), std::max(extent_.end, begin + segment.p_memsz)};
    }
  }
  const auto number = [&](i64 tag) -> uptr {
    for (const Elf64_Dyn* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  };
  // The loader adds the bias to these in place, unless the section is read-only.
  const auto address = [&](i64 tag) {
    const uptr value = number(tag);
    return value == 0 || contains(value) ? value : value + bias_;
  };
  strings_ = pointer_to<char>(address(DT_STRTAB));
  if (number(DT_SONAME) != 0) soname_ = strings_ + number(DT_SONAME);
  symbols_ = pointer_to<Elf64_Sym>(address(DT_SYMTAB));
  versions_ = pointer_to<Elf64_Versym>(address(DT_VERSYM));
  gnu_hash_ = pointer_to<u32>(address(DT_GNU_HASH));
  old_hash_ = pointer_to<u32>(address(DT_HASH));
  // The first relocations name no symbol.
  relocations_[0] = std::span(pointer_to<Elf64_Rela>(address(DT_RELA)), number(DT_RELASZ) / sizeof(Elf64_Rela))
                        .subspan(number(DT_RELACOUNT));
  relocations_[1] = {pointer_to<Elf64_Rela>(address(DT_JMPREL)), number(DT_PLTRELSZ) / sizeof(Elf64_Rela)};
}

std::string_view LinkedModule::file_name() const {
  std::string_view name = path_;
  name.remove_prefix(name.rfind('/') + 1);
  return name;
}

bool LinkedModule::needs(const LinkedModule& library) const {
  if (dynamic_ == nullptr || library.soname_ == nullptr) return false;
  for (const Elf64_Dyn* entry = dynamic_; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && std::string_view(strings_ + entry->d_un.d_val) == library.soname_) return true;
  }
  return false;
}

bool LinkedModule::is_instrumented() const {
  bool found = false;
  for_each_slot([&](const Slot& slot) { found |= std::string_view(slot.name).starts_with("__omnisan_start_module"); });
  return found;
}

bool LinkedModule::is_defined(const Elf64_Sym& symbol) const {
  constexpr Elf64_Versym kNotTheDefault = 0x8000;
  return symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
         (versions_ == nullptr || (versions_[&symbol - symbols_] & kNotTheDefault) == 0);
}

uptr LinkedModule::find(std::string_view name) const {
  uptr found = 0;
  if (gnu_hash_ == nullptr) {
    for_each_function([&](Function function) { found = function.name == name ? function.address : found; });
    return found;
  }
  const GnuHashTable table(gnu_hash_);
  const u32 hash = GnuHashTable::hash_of(name);
  for (u32 index = table.buckets()[hash % table.buckets().size()]; index != 0; index = table.next(index)) {
    const Elf64_Sym& symbol = symbols_[index];
    if (table.may_have_hash(index, hash) && is_defined(symbol) && strings_ + symbol.st_name == name) {
      found = bias_ + symbol.st_value;
    }
  }
  return found;
}

void LinkedModule::for_each_function(FunctionRef<void(Function)> visit) const {
  const auto look_at = [&](const Elf64_Sym& symbol) {
    if (is_defined(symbol)) visit({strings_ + symbol.st_name, bias_ + symbol.st_value});
  };
  if (gnu_hash_ != nullptr) {
    const GnuHashTable table(gnu_hash_);
    for (const u32 first : table.buckets()) {
      for (u32 index = first; index != 0; index = table.next(index)) look_at(symbols_[index]);
    }
  } else if (old_hash_ != nullptr) {
    std::ranges::for_each(std::span(symbols_, old_hash_[1]), look_at);
  }
}

void LinkedModule::for_each_slot(FunctionRef<void(const Slot&)> visit) const {
  for (const std::span<const Elf64_Rela> relocations : relocations_) {
    for (const Elf64_Rela& relocation : relocations) {
      const bool is_in_data = is_pointer_in_data(relocation);
      if (!is_in_data && !is_call_slot(relocation) && !is_address_slot(relocation)) continue;
      const uptr place = bias_ + relocation.r_offset;
      if (place % alignof(uptr) != 0) continue;
      visit({strings_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name, pointer_to<uptr>(place), is_in_data,
             is_call_slot(relocation) && contains(*pointer_to<uptr>(place))});
    }
  }
}

void LinkedModule::store(uptr* place, uptr value) const {
  bool is_data = false;
  bool is_protected = false;
  for (const Elf64_Phdr& segment : segments_) {
    const Range range{bias_ + segment.p_vaddr, bias_ + segment.p_vaddr + segment.p_memsz};
    if (!range.contains(address_of(place))) continue;
    is_data |= segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0;
    is_protected |= segment.p_type == PT_GNU_RELRO && address_of(place) < round_down(range.end, kPageSize);
  }
  const uptr page = round_down(address_of(place), kPageSize);
  if (!is_data || (is_protected && failed(kernel::mprotect(page, kPageSize, PROT_READ | PROT_WRITE)))) return;
  __atomic_store_n(place, value, __ATOMIC_RELEASE);
  if (is_protected) kernel::mprotect(page, kPageSize, PROT_READ);
}

Vector<LinkedModule> linked_modules() {
  Vector<LinkedModule> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* module, usize /*size*/, void* list) {
        const InRuntime inside;
        static_cast<Vector<LinkedModule>*>(list)->push_back(LinkedModule(*module));
        return 0;
      },
      &modules);
  return modules;
}

}  // namespace omnisan
