#include "track/code_map.h"

#include <algorithm>
#include <utility>

#include "track/directory.h"

namespace omnisan::track {
namespace {

Role role_of(std::string_view name) {
  if (name.starts_with("libomnisan")) return Role::kHidden;
  for (const std::string_view prefix : {"ld-linux", "libc.so", "libstdc++.so", "libc++.so", "libc++abi.so"}) {
    if (name.starts_with(prefix)) return Role::kDelegate;
  }
  return Role::kOwner;
}

}  // namespace

bool CodeMap::start(RegionTable& regions) {
  buckets_ = static_cast<std::atomic<u32>*>(regions.map_own(sizeof(u32) << kBucketBits));
  loaded_ = static_cast<Loaded*>(regions.map_own(kMaxLoaded * sizeof(Loaded)));
  void* codes = regions.map_own(kMaxCodes * sizeof(Code));
  codes_.attach(codes, kMaxCodes);
  return buckets_ != nullptr && loaded_ != nullptr && codes != nullptr;
}

CodeMap::Loaded CodeMap::describe(const LoadedModule& module) {
  for (const Loaded& loaded : std::span(loaded_, loaded_count_)) {
    if (loaded.loader_record == module.map) return loaded;
  }
  Path path;
  module.write_path(path);
  const std::string_view name = base_name(path.view());
  const Role role = role_of(name);
  const u16 category = role == Role::kHidden ? 0 : catalog_.category(CategoryKind::kModule, name);
  const Loaded loaded{module.map, catalog_.module(path.view(), module.build_id()), category, role};
  if (loaded_count_ < kMaxLoaded) loaded_[loaded_count_++] = loaded;
  return loaded;
}

Code& CodeMap::resolve(uptr pc) {
  const Locked locked(lock_);
  const u32 index = find_or_add(
      codes_, bucket_of(pc), [pc](const Code& code) { return code.pc == pc; }, [pc](Code& code) { code.pc = pc; });
  Code& code = codes_[index];
  if (index == 0) file_.note(kOwnersMerged);
  if (index == 0 || code.role != Role::kUnresolved) return code;

  const std::optional<LoadedModule> module = LoadedModule::at(pc - 1);
  const Loaded loaded = module ? describe(*module) : Loaded{.role = Role::kOwner};
  code.category = loaded.category;
  code.frame = make_frame(loaded.module, loaded.module != 0 ? pc - module->map->l_addr : pc);
  code.loader_record = loaded.loader_record;
  code.role.store(loaded.role, std::memory_order_release);
  return code;
}

void CodeMap::forget_module(const void* block) {
  const auto is_gone = [block](const auto& item) { return block == nullptr || item.loader_record == block; };
  const Locked locked(lock_);
  const u32 remaining = std::remove_if(loaded_, loaded_ + loaded_count_, is_gone) - loaded_;
  if (std::exchange(loaded_count_, remaining) == remaining) return;
  for (u32 index = 1; index < codes_.size(); ++index) {
    if (!is_gone(codes_[index])) continue;
    codes_[index].role.store(Role::kUnresolved, std::memory_order_relaxed);
    codes_[index].unwind_step.store(0, std::memory_order_relaxed);
  }
}

}  // namespace omnisan::track
