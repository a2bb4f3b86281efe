#include "undefined/dynamic_type.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/system_call.h"
#include "symbolize/modules.h"

namespace omnisan {
namespace {

struct WithOneBase : TypeInfo {
  const TypeInfo* base;
};

struct Base {
  bool is_virtual() const { return (offset_and_flags & 1) != 0; }
  i64 offset() const { return offset_and_flags >> 8; }

  const TypeInfo* type;
  i64 offset_and_flags;
};

// The bases follow it in memory.
struct WithBases : TypeInfo {
  std::span<const Base> bases() const { return {reinterpret_cast<const Base*>(this + 1), base_count}; }

  u32 flags;
  u32 base_count;
};

template <typename T>
bool try_read(T& value, uptr address) {
  return try_read_memory(&value, address, sizeof value);
}

// A type_info is itself an object with a run-time type, which tells its layout.
std::string_view layout_of(const TypeInfo& type) { return type.virtual_table[-1]->mangled_name; }

bool is_class_type_info(uptr address) {
  constexpr std::string_view kPrefix = "N10__cxxabiv1";
  TypeInfo type{};
  uptr layout_address = 0;
  TypeInfo layout{};
  char name[kPrefix.size()] = {};
  return try_read(type, address) && try_read(layout_address, address_of(type.virtual_table) - 8) &&
         try_read(layout, layout_address) && try_read(name, address_of(layout.mangled_name)) &&
         std::string_view(name, sizeof name) == kPrefix;
}

// Each module may have its own copy of a type_info. A star marks the types that no other module can name.
bool is_same(const TypeInfo& a, const TypeInfo& b) {
  return a.mangled_name == b.mangled_name ||
         (a.mangled_name[0] != '*' && std::string_view(a.mangled_name) == b.mangled_name);
}

// The place of a virtual base is not in the type_info, so below one any offset is accepted.
bool has_part(const TypeInfo& type, const TypeInfo& wanted, std::optional<i64> offset) {
  if (is_same(type, wanted)) return offset.value_or(0) == 0;
  if (layout_of(type) == "N10__cxxabiv120__si_class_type_infoE") {
    return has_part(*static_cast<const WithOneBase&>(type).base, wanted, offset);
  }
  return layout_of(type) == "N10__cxxabiv121__vmi_class_type_infoE" &&
         std::ranges::any_of(static_cast<const WithBases&>(type).bases(), [&](const Base& base) {
           const bool is_known = offset && !base.is_virtual();
           return has_part(*base.type, wanted, is_known ? std::optional(*offset - base.offset()) : std::nullopt);
         });
}

}  // namespace

std::optional<DynamicType> DynamicType::of(uptr object) {
  uptr table = 0;
  struct {
    i64 offset_to_whole;
    uptr type;
  } prefix{};
  if (!try_read(table, object) || !try_read(prefix, table - sizeof prefix)) return std::nullopt;
  // A class that was compiled without run-time types has a null pointer here.
  if (prefix.type == 0 && find_module(table) != nullptr) return DynamicType{nullptr, 0};
  if (!is_class_type_info(prefix.type)) return std::nullopt;
  return DynamicType{pointer_to<const TypeInfo>(prefix.type), -prefix.offset_to_whole};
}

bool DynamicType::is(const TypeInfo& wanted) const { return whole == nullptr || has_part(*whole, wanted, offset); }

}  // namespace omnisan
