#include "address/memory_names.h"

#include "address/describe.h"
#include "base/own_code.h"
#include "report/delivery.h"
#include "report/location.h"
#include "report/names.h"
#include "symbolize/symbolize.h"

namespace omnisan {
namespace {

using Storage = PartQuestion::Storage;

bool describes_object(const Evidence& piece) {
  return piece.role == Role::kHeapBlock || piece.role == Role::kLocalVariable || piece.role == Role::kGlobalVariable;
}

bool is_from_new(const Evidence& block) { return std::string_view(block.name).starts_with("operator new"); }

u64 name_in_block(const Evidence& block, PartQuestion question, Writer& out) {
  // Without optimisation, std::allocator is a few calls away from operator new.
  constexpr usize kMostCalls = 3;
  question.storage = Storage::kFromNew;
  usize calls = 0;
  for (const uptr return_address : block.stack) {
    if (is_runtime_code(return_address)) continue;
    question.place = return_address - 1;
    const u64 offset = name_part(question, out);
    if (!out.view().empty() || ++calls == kMostCalls) return offset;
    question.storage = Storage::kFromAllocator;
  }
  return 0;
}

class MemoryNamer {
 public:
  explicit MemoryNamer(Finding& finding) : finding_(finding) {
    for (const Evidence& piece : finding.evidence) {
      for (const uptr return_address : piece.stack) nearby_code_.push_back(return_address);
    }
  }

  // `described` has what describe_address says of its address.
  std::optional<MemoryName> name_in(const Finding& described) const {
    const Evidence* object = std::ranges::find_if(described.evidence, describes_object);
    if (object == described.evidence.end()) return std::nullopt;
    const auto offset = static_cast<i64>(described.address - object->range.begin);
    const bool is_local = object->role == Role::kLocalVariable;
    const PartQuestion question{.storage = is_local ? Storage::kLocal : Storage::kGlobal,
                                .place = is_local ? address_of(object->name) : object->range.begin,
                                .name = object->name,
                                .line = object->line,
                                .size = object->range.size(),
                                .offset = offset,
                                .nearby_code = nearby_code_};
    Text part;
    if (object->role == Role::kHeapBlock) {
      const u64 inside = is_from_new(*object) ? name_in_block(*object, question, part) : 0;
      if (part.view().empty()) return std::nullopt;
      return MemoryName{described.address, object->range.begin, keep_string(part.view()), inside,
                        MemoryName::Extent::kPartOfBlock};
    }
    // The compiler's own variables are called "<temporary>" and the like, and without a line there is no type.
    if (question.name.starts_with('<')) return std::nullopt;
    const u64 inside = object->line != 0 ? name_part(question, part) : 0;
    if (part.view().empty())
      return MemoryName{described.address, object->range.begin, object->name, static_cast<u64>(offset)};
    Text whole;
    whole << question.name << part.view();
    return MemoryName{described.address, object->range.begin, keep_string(whole.view()), inside,
                      MemoryName::Extent::kPartOfVariable};
  }

  void name_lock(uptr address) {
    if (address == 0 || finding_.name_at(address) != nullptr) return;
    Finding lock{.kind = finding_.kind, .address = address};
    describe_address(lock);
    if (const std::optional<MemoryName> name = name_in(lock)) finding_.names.push_back(*name);
  }

 private:
  Finding& finding_;
  Vector<uptr> nearby_code_;
};

// The header of a block has only the family. Its stack starts in the function that was called, or just below one of
// the C library's that only copy a string into it.
void name_allocator(Evidence& block) {
  constexpr const char* kAllocators[] = {"calloc",         "realloc",  "reallocarray", "aligned_alloc",
                                         "posix_memalign", "memalign", "valloc",       "pvalloc",
                                         "strdup",         "strndup",  "wcsdup"};
  for_each_frame(block.stack, [&](uptr pc, const SourceFrame& frame) {
    if (!is_runtime_code(pc) && !base_name(frame.module).starts_with("libc.so")) return false;
    std::string_view function = frame.function;
    function.remove_prefix(std::min(function.find_first_not_of('_'), function.size()));
    if (const auto* known = std::ranges::find(kAllocators, function); known != std::end(kAllocators))
      block.name = *known;
    return is_runtime_code(pc);
  });
}

}  // namespace

void name_memory(Finding& finding) {
  const Delivery under_way(finding.unconfirmed_by == nullptr);
  MemoryNamer namer(finding);
  if (const std::optional<MemoryName> name = namer.name_in(finding)) finding.names.push_back(*name);
  for (Evidence& piece : finding.evidence) {
    if (piece.role == Role::kHeapBlock && !is_from_new(piece)) name_allocator(piece);
    if (piece.role == Role::kLockTaken || piece.role == Role::kLockOrdered || piece.role == Role::kLockAwaited)
      namer.name_lock(piece.range.begin);
    for (const HeldLock& lock : piece.locks) namer.name_lock(lock.address);
  }
}

}  // namespace omnisan
