#include "track/catalog.h"

#include <algorithm>

namespace omnisan::track {
namespace {

// As much of `text` as the field holds.
template <usize kSize>
std::string_view fitted(std::string_view text, const char (& /*field*/)[kSize]) {
  text.remove_suffix(text.size() - std::min(text.size(), kSize - 1));
  return text;
}

}  // namespace

bool Catalog::start(RegionTable& regions) {
  SharedFile::append(file_->categories, [](Category& category) { set_text(category.name, "(other)"); });
  SharedFile::append(file_->modules, [](Module&) {});
  if (file_->header.mode != Mode::kDetail) return true;
  SharedFile::append(file_->stack_nodes, [](StackDepot::Node&) {});
  depot_.nodes().attach(file_->stack_nodes.items, file_->stack_nodes.capacity());
  next_site_ = static_cast<Owner*>(regions.map_own(file_->sites.capacity() * sizeof(Owner)));
  return next_site_ != nullptr;
}

u32 Catalog::find_category(CategoryKind kind, std::string_view name) const {
  const u32 size = std::atomic_ref(file_->categories.size).load(std::memory_order_acquire);
  for (u32 index = 1; index < size; ++index) {
    const Category& category = file_->categories.items[index];
    const std::string_view wanted = fitted(name, category.name);
    const bool same_length = category.name[wanted.size()] == '\0';
    if (category.kind == kind && same_length && wanted == std::string_view(category.name, wanted.size())) return index;
  }
  return 0;
}

u32 Catalog::category(CategoryKind kind, std::string_view name) {
  if (const u32 known = find_category(kind, name)) return known;
  const Locked locked(lock_);
  if (const u32 known = find_category(kind, name)) return known;
  const bool added = SharedFile::append(file_->categories, [&](Category& category) {
    category.kind = kind;
    set_text(category.name, name);
  });
  if (added) return file_->categories.size - 1;
  file_.note(kind == CategoryKind::kPool ? kRecordsLost : kOwnersMerged);
  return 0;
}

u32 Catalog::module(std::string_view path, std::span<const u8> build_id) {
  if (build_id.size() > sizeof Module::build_id) build_id = {};
  const Locked locked(lock_);
  for (const Module& module : file_->modules.used()) {
    const bool same_build = std::ranges::equal(build_id, std::span(module.build_id, module.build_id_size));
    if (same_build && text_of(module.path) == fitted(path, module.path)) return &module - file_->modules.items;
  }
  const bool added = SharedFile::append(file_->modules, [&](Module& module) {
    module.build_id_size = build_id.size();
    std::ranges::copy(build_id, module.build_id);
    set_text(module.path, path);
  });
  if (added) return file_->modules.size - 1;
  file_.note(kOwnersMerged);
  return 0;
}

Owner Catalog::site(std::span<const u64> frames, u32 category) {
  const Locked locked(lock_);
  if (SharedFile::make_room(file_->stack_nodes, frames.size())) {
    const StackId stack = depot_.put(frames);
    std::atomic_ref(file_->stack_nodes.size).store(depot_.nodes().size(), std::memory_order_release);
    std::atomic<u32>& first = depot_.nodes()[stack].tag;
    for (Owner owner = first; owner != 0; owner = next_site_[site_of(owner)]) {
      if (file_->sites.items[site_of(owner)].category == category) return owner;
    }
    const bool added = SharedFile::append(file_->sites, [&](Site& site) {
      site.stack = stack;
      site.category = category;
    });
    if (added) {
      const u32 site = file_->sites.size - 1;
      next_site_[site] = first.exchange(owner_of_site(site));
      return owner_of_site(site);
    }
  }
  file_.note(kOwnersMerged);
  return category;
}

}  // namespace omnisan::track
