// <sanitizer/common_interface_defs.h>, without its container annotations and fiber switches.
#include <algorithm>

#include "access/access.h"
#include "base/log.h"
#include "entry/interpose.h"
#include "report/reporter.h"
#include "report/text/address_format.h"
#include "report/text/stack_text.h"
#include "shadow/memory_state.h"

namespace omnisan {
namespace {

constinit std::atomic<bool> crash_state_taken{false};

void mark_written(Range range) {
  if (is_program_memory(range)) clear_shadow(range);
}

// Copies as much as fits before `terminators` zero bytes.
void hand_over(std::string_view text, usize terminators, char* buffer, usize capacity) {
  terminators = std::min(terminators, capacity);
  const usize size = std::min(text.size(), capacity - terminators);
  std::copy_n(text.begin(), size, buffer);
  std::fill_n(buffer + size, terminators, '\0');
  mark_written({address_of(buffer), address_of(buffer) + size + terminators});
}

void check_unaligned(uptr return_address, const void* address, usize size, u32 flags) {
  in_runtime([&](Thread& thread) {
    check_access(thread, {Caller::of(0, return_address), {address_of(address), address_of(address) + size}, flags});
  });
}

// The result counts as initialised, like that of any function that is not instrumented.
template <typename T>
OMNISAN_INLINE T checked_load(const void* from) {
  check_unaligned(OMNISAN_RETURN_ADDRESS(), from, sizeof(T), kAllChecks);
  return load_unaligned<T>(from);
}

template <typename T>
OMNISAN_INLINE void checked_store(void* to, T value) {
  check_unaligned(OMNISAN_RETURN_ADDRESS(), to, sizeof(T), kAllChecks | kWrites);
  store_unaligned(to, value);
  mark_written({address_of(to), address_of(to) + sizeof(T)});
}

}  // namespace

OMNISAN_EXPORT void __sanitizer_set_report_path(const char* path) {
  const InRuntime inside;
  set_log_path(path != nullptr ? path : "stderr");
}

OMNISAN_EXPORT void __sanitizer_set_report_fd(void* descriptor) {
  set_log_descriptor(static_cast<int>(address_of(descriptor)));
}

OMNISAN_EXPORT const char* __sanitizer_get_report_path() {
  const InRuntime inside;
  Text path;
  write_log_file_name(path);
  return keep_string(path.view());
}

OMNISAN_EXPORT void __sanitizer_sandbox_on_notify(void* /*arguments*/) { remember_modules(); }

OMNISAN_EXPORT void __sanitizer_set_death_callback(void (*callback)()) { set_death_callback(callback); }

OMNISAN_EXPORT int __sanitizer_acquire_crash_state() { return crash_state_taken.exchange(true) ? 0 : 1; }

// It takes no lock, since crash handlers call it.
OMNISAN_EXPORT void __sanitizer_print_stack_trace() {
  const InRuntime inside;
  uptr frames[kMostFrames / 2];
  Text text;
  write_stack(text, std::span(frames).first(unwind_stack(frames)));
  write_log((text << '\n').view());
}

// One terminated text for each inlined frame, and then an empty one.
OMNISAN_EXPORT void __sanitizer_symbolize_pc(void* return_address, const char* format, char* buffer, usize capacity) {
  const InRuntime inside;
  const uptr pc = address_of(return_address) - 1;
  Text text;
  unsigned number = 0;
  symbolize_code(pc, [&](const SourceFrame& frame) {
    if (number != 0) text << '\0';
    format_frame(text, format, number++, pc, frame);
  });
  hand_over(text.view(), 2, buffer, capacity);
}

OMNISAN_EXPORT void __sanitizer_symbolize_global(void* address, const char* format, char* buffer, usize capacity) {
  const InRuntime inside;
  Text text;
  symbolize_data(address_of(address), [&](const GlobalVariable& global) { format_global(text, format, global); });
  hand_over(text.view(), 1, buffer, capacity);
}

OMNISAN_EXPORT int __sanitizer_get_module_and_offset_for_pc(void* pc, char* path, usize capacity, uptr* offset) {
  const InRuntime inside;
  bool found = false;
  symbolize_code(address_of(pc), [&](const SourceFrame& frame) {
    found = !frame.module.empty();
    if (found && path != nullptr) hand_over(frame.module, 1, path, capacity);
    if (!found || offset == nullptr) return;
    *offset = frame.module_offset;
    mark_written({address_of(offset), address_of(offset + 1)});
  });
  return found ? 1 : 0;
}

OMNISAN_EXPORT u16 __sanitizer_unaligned_load16(const void* from) { return checked_load<u16>(from); }
OMNISAN_EXPORT u32 __sanitizer_unaligned_load32(const void* from) { return checked_load<u32>(from); }
OMNISAN_EXPORT u64 __sanitizer_unaligned_load64(const void* from) { return checked_load<u64>(from); }
OMNISAN_EXPORT void __sanitizer_unaligned_store16(void* to, u16 value) { checked_store(to, value); }
OMNISAN_EXPORT void __sanitizer_unaligned_store32(void* to, u32 value) { checked_store(to, value); }
OMNISAN_EXPORT void __sanitizer_unaligned_store64(void* to, u64 value) { checked_store(to, value); }

}  // namespace omnisan
