#include "symbolize/part_finder.h"

#include "abi/new_types.h"
#include "symbolize/dwarf/part_name.h"
#include "symbolize/dwarf/qualified_name.h"

namespace omnisan {
namespace {

using dwarf::Attribute;
using dwarf::Entry;

// The `allocate` of std::allocator, in libstdc++ before and since version 12 and in libc++.
bool is_standard_allocate(const Entry& function) {
  constexpr std::string_view kClasses[] = {"_ZN9__gnu_cxx13new_allocatorI", "_ZNSt15__new_allocatorI",
                                           "_ZNSt3__19allocatorI"};
  return function.inherited_string(Attribute::kName) == "allocate" &&
         std::ranges::any_of(kClasses,
                             [&](std::string_view name) { return function.linkage_name().starts_with(name); });
}

class PartFinder {
 public:
  PartFinder(dwarf::DebugInfo& debug_info, uptr bias, const PartQuestion& question)
      : debug_info_(debug_info), bias_(bias), question_(question) {}

  u64 find(Writer& out) {
    const auto define = [this](const Entry& declaration) { return definition_of(declaration); };
    dwarf::PartNamer namer(define, out);
    using enum PartQuestion::Storage;
    switch (question_.storage) {
      case kGlobal: namer.name_in_variable(global_type(), question_.offset); break;
      case kLocal: namer.name_in_variable(local_type(define), question_.offset); break;
      case kFromNew:
      case kFromAllocator: name_in_heap(namer); break;
    }
    return namer.offset_in_part();
  }

 private:
  // Visits the units of the nearby code and then the others, until `visit` returns true.
  void search_units(FunctionRef<bool(usize number)> visit) {
    for (const uptr return_address : question_.nearby_code) {
      const std::optional<usize> number = debug_info_.find_unit(return_address - 1 - bias_);
      if (number && visit(*number)) return;
    }
    for (usize number = 0; debug_info_.is_worth_searching(number); ++number) {
      if (visit(number)) return;
    }
  }

  // clang defines a class only in the units that hold its constructors or its table of virtual functions.
  Entry definition_of(const Entry& declaration) {
    FixedText<1024> wanted;
    dwarf::write_qualified_name(declaration, wanted);
    Entry definition;
    search_units([&](usize number) {
      debug_info_.for_each_named(number, declaration.inherited_string(Attribute::kName), [&](const Entry& candidate) {
        if (!candidate.is_class()) return;
        FixedText<1024> name;
        dwarf::write_qualified_name(candidate, name);
        if (name.view() == wanted.view()) definition = candidate;
      });
      return static_cast<bool>(definition);
    });
    return definition;
  }

  Entry global_type() { return debug_info_.variable_at(question_.place - bias_).type(); }

  // Each instance of a template has a variable of that name and line. Those of the right size must agree on the part.
  Entry local_type(FunctionRef<Entry(const Entry&)> define) {
    Entry found;
    FixedText<256> agreed;
    bool is_ambiguous = false;
    search_units([&](usize number) {
      debug_info_.for_each_named(number, question_.name, [&](const Entry& variable) {
        if (variable.is_class() || variable.value(Attribute::kDeclarationLine).number != question_.line) return;
        FixedText<256> part;
        dwarf::PartNamer namer(define, part);
        if (namer.size_of(variable.type()).value_or(question_.size) != question_.size) return;
        namer.name_in_variable(variable.type(), question_.offset);
        if (!found) agreed << part.view();
        is_ambiguous |= part.view() != agreed.view();
        found = variable.type();
      });
      return static_cast<bool>(found);
    });
    return is_ambiguous ? Entry() : found;
  }

  void name_in_heap(dwarf::PartNamer& namer) {
    const u64 address = question_.place - bias_;
    Entry block;
    Entry element;
    bool is_innermost = true;
    debug_info_.for_each_frame(address, [&](const dwarf::Frame& frame) {
      if (is_standard_allocate(frame.function)) element = frame.function.type().type();
      if (!std::exchange(is_innermost, false) || question_.storage != PartQuestion::Storage::kFromNew) return;
      const NewTypeName name(frame.function.linkage_name(), frame.place.line, frame.place.column);
      debug_info_.for_each_named(*debug_info_.find_unit(address), name.view(),
                                 [&](const Entry& type) { block = type; });
    });
    if (block) return namer.name_in_block(block, question_.size, question_.offset);
    namer.name_in_elements(element, question_.size, question_.offset);
  }

  dwarf::DebugInfo& debug_info_;
  uptr bias_;
  const PartQuestion& question_;
};

}  // namespace

u64 find_part(dwarf::DebugInfo& debug_info, uptr bias, const PartQuestion& question, Writer& out) {
  return PartFinder(debug_info, bias, question).find(out);
}

}  // namespace omnisan
