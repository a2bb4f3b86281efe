#include "symbolize/dwarf/part_name.h"

#include "symbolize/dwarf/qualified_name.h"

namespace omnisan::dwarf {
namespace {

constexpr unsigned kMostSteps = 256;  // a damaged file may have a cycle

bool has_tag(const Entry& entry, Tag tag) { return entry && entry.abbreviation->tag == tag; }

bool is_alias(const Entry& type) {
  return std::ranges::any_of(std::array{Tag::kTypedef, Tag::kConst, Tag::kVolatile, Tag::kRestrict, Tag::kAtomic},
                             [&](Tag tag) { return has_tag(type, tag); });
}

// Empty for what is computed at run time: the length of a variable-length array, or the place of a virtual base.
std::optional<u64> constant_of(const Entry& entry, Attribute attribute) {
  using enum Form;
  constexpr Form kConstants[] = {kData1, kData2, kData4, kData8, kSignedData, kUnsignedData, kImplicitConstant};
  const Value value = entry.value(attribute);
  return std::ranges::count(kConstants, value.form) != 0 ? std::optional(value.number) : std::nullopt;
}

std::optional<u64> length_of(const Entry& dimension) {
  if (const std::optional<u64> last = constant_of(dimension, Attribute::kUpperBound)) return *last + 1;
  return constant_of(dimension, Attribute::kCount);
}

// The number of elements in the dimensions of `array` from the one numbered `first` on.
std::optional<u64> element_count(const Entry& array, unsigned first) {
  std::optional<u64> count = 1;
  unsigned number = 0;
  array.for_each_child([&](const Entry& dimension) {
    if (number++ < first) return;
    const std::optional<u64> length = length_of(dimension);
    count = count && length ? std::optional(*count * *length) : std::nullopt;
  });
  return count;
}

// Of a data member or a base class.
std::optional<u64> start_of(const Entry& child) {
  if (!has_tag(child, Tag::kMember) && !has_tag(child, Tag::kInheritance)) return std::nullopt;
  if (child.value(Attribute::kDeclaration)) return std::nullopt;  // a static member
  if (const std::optional<u64> bits = constant_of(child, Attribute::kDataBitOffset)) return *bits / 8;
  return child.value(Attribute::kMemberLocation) ? constant_of(child, Attribute::kMemberLocation) : 0;
}

bool is_reserved(std::string_view name) {
  return name.size() > 1 && name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
}

Entry first_child(const Entry& parent, Tag tag) {
  Entry found;
  parent.for_each_child([&](const Entry& child) {
    if (!found && has_tag(child, tag)) found = child;
  });
  return found;
}

}  // namespace

Entry PartNamer::resolve(Entry type) {
  for (unsigned step = 0; step < kMostSteps && is_alias(type); ++step) type = type.type();
  return type.is_class() && type.value(Attribute::kDeclaration) ? define_(type) : type;
}

std::optional<u64> PartNamer::size_within(const Entry& type, unsigned depth) {
  const Entry plain = resolve(type);
  if (!plain || depth == kMostSteps) return std::nullopt;
  if (const std::optional<u64> size = constant_of(plain, Attribute::kByteSize)) return size;
  if (has_tag(plain, Tag::kPointer) || has_tag(plain, Tag::kReference)) return sizeof(uptr);
  if (!has_tag(plain, Tag::kArray)) return std::nullopt;
  const std::optional<u64> count = element_count(plain, 0);
  const std::optional<u64> element = size_within(plain.type(), depth + 1);
  return count && element ? std::optional(*count * *element) : std::nullopt;
}

// A class without a name goes by that of its typedef.
void PartNamer::write_type(Entry type) {
  Entry named;
  for (unsigned step = 0; step < kMostSteps && type; ++step, type = is_alias(type) ? type.type() : Entry()) {
    if (type.value(Attribute::kName)) named = type;
  }
  write_qualified_name(named, out_);
  lacks_subject_ = false;
}

void PartNamer::name_in_variable(const Entry& type, i64 offset) {
  if (const Entry plain = resolve(type); has_tag(plain, Tag::kArray)) return enter_array(plain, offset);
  if (static_cast<u64>(offset) < size_of(type).value_or(0)) enter(type, offset);
}

void PartNamer::name_in_block(const Entry& type, u64 size, i64 offset) {
  const Entry object = first_child(type, Tag::kMember);
  const u64 start = start_of(object).value_or(0);
  if (has_tag(object.type(), Tag::kArray)) {
    if (static_cast<u64>(offset) >= start) name_in_elements(object.type().type(), size - start, offset - start);
  } else if (size_of(object.type()) == size && static_cast<u64>(offset) < size) {
    name_in_elements(object.type(), size, offset);
  }
}

void PartNamer::name_in_elements(const Entry& element, u64 size, i64 offset) {
  const u64 stride = size_of(element).value_or(0);
  if (!resolve(element).is_class() || stride == 0 || size % stride != 0) return;
  lacks_subject_ = true;
  owner_ = element;
  if (stride == size && static_cast<u64>(offset) < size) return enter(element, offset);
  write_type(element);
  enter(element, write_index(offset, stride));
}

void PartNamer::enter(const Entry& type, u64 offset) {
  const Entry plain = ++steps_ < kMostSteps ? resolve(type) : Entry();
  if (has_tag(plain, Tag::kArray)) enter_array(plain, static_cast<i64>(offset));
  if (plain.is_class()) enter_class(plain, offset);
}

// Returns the offset within the element.
u64 PartNamer::write_index(i64 offset, u64 stride) {
  const i64 index = offset >= 0 ? offset / stride : -1 - (-1 - offset) / stride;
  out_ << '[' << index << ']';
  return offset_in_part_ = offset - index * stride;
}

void PartNamer::enter_array(const Entry& array, i64 offset) {
  const u64 element_size = size_of(array.type()).value_or(0);
  unsigned dimensions = 0;
  array.for_each_child([&](const Entry&) { ++dimensions; });
  for (unsigned inner = 1; inner <= dimensions; ++inner) {
    const u64 stride = element_size * element_count(array, inner).value_or(0);
    if (stride == 0) return;
    if (lacks_subject_) write_type(owner_);
    offset = static_cast<i64>(write_index(offset, stride));
  }
  enter(array.type(), offset);
}

void PartNamer::enter_class(const Entry& definition, u64 offset) {
  const std::string_view name = definition.inherited_string(Attribute::kName);
  if (!name.empty()) owner_ = definition;
  // Where libstdc++ keeps the object of make_shared, and the value in a node of a container.
  if (name.starts_with("__aligned_buffer<") || name.starts_with("__aligned_membuf<")) {
    owner_ = first_child(definition, Tag::kTypeParameter).type();
    return enter(owner_, offset);
  }

  u64 nearest = 0;
  definition.for_each_child([&](const Entry& child) {
    if (const std::optional<u64> start = start_of(child); start && *start <= offset)
      nearest = std::max(nearest, *start);
  });
  Entry member;
  unsigned candidates = 0;
  definition.for_each_child([&](const Entry& child) {
    if (!has_tag(child, Tag::kMember) || start_of(child) != nearest) return;
    // An array of no length, or of an unknown one, reaches to the end of the object.
    const u64 size = size_of(child.type()).value_or(0);
    if (size != 0 && offset - nearest >= size) return;
    member = child;
    ++candidates;
  });
  if (candidates == 1 && !member.value(Attribute::kBitSize)) enter_member(definition, member, offset - nearest);
  if (candidates != 0) return;

  // An empty base class shares its place with another, and writes nothing.
  const usize written = out_.view().size();
  definition.for_each_child([&](const Entry& child) {
    if (has_tag(child, Tag::kInheritance) && start_of(child) == nearest && out_.view().size() == written)
      enter(child.type(), offset - nearest);
  });
}

void PartNamer::enter_member(const Entry& definition, const Entry& member, u64 offset) {
  const std::string_view name = member.inherited_string(Attribute::kName);
  if (is_reserved(name)) {
    // Of the library's arrays, only that of std::array has the user's indices.
    const bool is_std_array = definition.inherited_string(Attribute::kName).starts_with("array<");
    if (!is_std_array && has_tag(resolve(member.type()), Tag::kArray)) return;
  } else if (!name.empty()) {
    const char* separator = lacks_subject_ ? "::" : ".";
    if (lacks_subject_) write_type(owner_);
    out_ << separator << name;
    offset_in_part_ = offset;
  }
  enter(member.type(), offset);
}

}  // namespace omnisan::dwarf
