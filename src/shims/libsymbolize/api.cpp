// The C interface of the stand-alone symbolizer library.
#include <algorithm>

#include "omnisan/symbolize.h"
#include "symbolize/symbolize.h"

namespace {

// The symbolizer's views are followed by a zero byte.
const char* c_string(std::string_view text) {
  return text.empty() ? "" : text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

}  // namespace

OMNISAN_EXPORT size_t omnisan_unwind(const void* context, uintptr_t* addresses, size_t capacity) {
  if (context != nullptr) return omnisan::unwind_stack_from(context, {addresses, capacity});
  // The first address is the one into this function.
  const size_t count = omnisan::unwind_stack({addresses, capacity});
  return count == 0 ? 0 : std::copy(addresses + 1, addresses + count, addresses) - addresses;
}

OMNISAN_EXPORT void omnisan_symbolize_code(uintptr_t pc, void (*visit)(const omnisan_frame*, void*), void* data) {
  omnisan::symbolize_code(pc, [&](const omnisan::SourceFrame& found) {
    const omnisan_frame frame{c_string(found.function),
                              c_string(found.file),
                              found.line,
                              found.column,
                              found.inlined,
                              c_string(found.module),
                              found.module_offset,
                              found.build_id.data(),
                              found.build_id.size()};
    visit(&frame, data);
  });
}

OMNISAN_EXPORT int omnisan_symbolize_data(uintptr_t address, void (*visit)(const omnisan_variable*, void*),
                                          void* data) {
  return omnisan::symbolize_data(address, [&](const omnisan::GlobalVariable& found) {
    const omnisan_variable variable{c_string(found.name), found.range.begin, found.range.size(),
                                    c_string(found.file), found.line,        c_string(found.module)};
    visit(&variable, data);
  });
}

OMNISAN_EXPORT void omnisan_remember_modules() { omnisan::remember_modules(); }
