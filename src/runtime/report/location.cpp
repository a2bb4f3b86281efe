#include "report/location.h"

namespace omnisan {
namespace {

u64 hash_of(std::string_view text) {
  u64 hash = 0;
  for (const char letter : text) hash = hash_mix(static_cast<u8>(letter), hash);
  return hash;
}

}  // namespace

bool is_system_code(const SourceFrame& frame) {
  const auto is_system = [](std::string_view path) {
    return path.starts_with("/usr/include/") || path.starts_with("/usr/lib") || path.starts_with("/lib") ||
           path.find("/include/c++/") != std::string_view::npos;
  };
  return is_system(frame.file) || is_system(frame.module);
}

bool is_user_code(const SourceFrame& frame) { return frame.line != 0 && !is_system_code(frame); }

void for_each_frame(std::span<const uptr> stack, FunctionRef<bool(uptr, const SourceFrame&)> visit) {
  bool wanted = true;
  for (const uptr return_address : stack) {
    const uptr pc = return_address - 1;
    // The functions inlined into the runtime's own mean nothing to the user.
    symbolize_code(pc, [&](const SourceFrame& frame) {
      if (wanted && !(frame.inlined && is_runtime_code(pc))) wanted = visit(pc, frame);
    });
    if (!wanted) return;
  }
}

void visit_key_frame(std::span<const uptr> stack, FunctionRef<void(const SourceFrame&)> visit) {
  bool found = false;
  for (const bool any : {false, true}) {
    for_each_frame(stack, [&](uptr pc, const SourceFrame& frame) {
      found = !is_runtime_code(pc) && (any || is_user_code(frame));
      if (found) visit(frame);
      return !found;
    });
    if (found) return;
  }
}

Location location_of(std::span<const uptr> stack) {
  Location location;
  visit_key_frame(stack, [&](const SourceFrame& frame) {
    location.line = frame.line != 0 ? hash_mix(frame.line, hash_of(frame.file))
                                    : hash_mix(frame.module_offset, hash_of(frame.module));
    location.function = frame.function.empty() ? location.line : hash_of(frame.function);
  });
  return location;
}

}  // namespace omnisan
