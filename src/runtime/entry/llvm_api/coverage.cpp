// The callbacks of -fsanitize-coverage for a program that brings none, and <sanitizer/coverage_interface.h>.
#include <algorithm>
#include <cstdlib>

#include "base/log.h"
#include "base/spin_lock.h"
#include "entry/in_runtime.h"
#include "options/options.h"
#include "report/text/profiles.h"
#include "symbolize/modules.h"

// Compiled code lowers it under -fsanitize-coverage=stack-depth. Only a fuzzer raises it.
extern "C" {
__attribute__((visibility("default"))) constinit thread_local omnisan::uptr __sancov_lowest_stack = 0;
}

namespace omnisan {
namespace {

// A guard starts with a number of its own, and gets this one when it is passed. Zero turns it off.
constinit std::atomic<u32> passed_mark{1U << 31};
constinit std::atomic<u32> guard_count{0};
constinit SpinLock<LockRank::kCoverage> coverage_lock;
OMNISAN_GLOBAL Vector<uptr> passed_places OMNISAN_GUARDED_BY(coverage_lock);

// The format of LLVM's sancov: a magic number, and then addresses as the module's file counts them.
void write_module_coverage(const Module& module, std::span<const uptr> places) {
  Vector<u64> words;
  words.push_back(0xc0bf'ffff'ffff'ff64);
  for (const uptr place : places) words.push_back(place - module.bias);
  Text path;
  path << options.coverage_dir << '/' << module.path.substr(module.path.rfind('/') + 1) << '.' << process_id()
       << ".sancov";
  kernel::unlink(path.c_str());
  const bool is_written = append_to_file(path.c_str(), {pointer_to<char>(address_of(words.data())), 8 * words.size()});
  Text note;
  write_coverage_note(note, path.view(), places.size(), is_written);
  write_log(note.view());
}

void write_coverage_of(Vector<uptr> places) {
  std::ranges::sort(places);
  for (const uptr* first = places.begin(); first != places.end();) {
    const Module* module = find_module(*first);
    const uptr* end =
        module == nullptr ? first + 1 : std::lower_bound<const uptr*>(first, places.end(), module->range.end);
    if (module != nullptr) write_module_coverage(*module, {first, end});
    first = end;
  }
}

Vector<uptr> copy_passed_places() {
  const Locked locked(coverage_lock);
  return passed_places;
}

void write_coverage() {
  in_runtime([](Thread&) { write_coverage_of(copy_passed_places()); });
}

}  // namespace

OMNISAN_EXPORT void __sanitizer_cov_trace_pc_guard_init(u32* begin, u32* end) {
  if (begin == end || *begin != 0) return;
  current_thread();
  if (options.coverage && guard_count == 0) std::atexit(write_coverage);
  for (u32& guard : std::span(begin, end)) guard = ++guard_count;
}

OMNISAN_EXPORT void __sanitizer_cov_trace_pc_guard(std::atomic<u32>& guard) {
  const u32 mark = passed_mark.load(std::memory_order_relaxed);
  const u32 state = guard.load(std::memory_order_relaxed);
  if (!options.coverage || state == 0 || state == mark) return;
  const uptr place = OMNISAN_RETURN_ADDRESS() - 1;
  in_runtime([&](Thread&) {
    const Locked locked(coverage_lock);
    if (guard.exchange(mark) != mark) passed_places.push_back(place);
  });
}

OMNISAN_EXPORT void __sanitizer_cov_reset() {
  in_runtime([](Thread&) {
    const Locked locked(coverage_lock);
    ++passed_mark;
    passed_places.clear();
  });
}

OMNISAN_EXPORT void __sanitizer_cov_dump() { write_coverage(); }
OMNISAN_EXPORT void __sanitizer_dump_trace_pc_guard_coverage() { write_coverage(); }

OMNISAN_EXPORT void __sanitizer_dump_coverage(const uptr* places, usize count) {
  in_runtime([&](Thread&) {
    Vector<uptr> copy;
    copy.append({places, count});
    write_coverage_of(std::move(copy));
  });
}

// Only a fuzzer has a use for these, and its definitions go before ours.
#define OMNISAN_FUZZERS_CALLBACK(name) \
  OMNISAN_EXPORT void __sanitizer_cov_##name() {}

// clang-format off
OMNISAN_FUZZERS_CALLBACK(8bit_counters_init)
OMNISAN_FUZZERS_CALLBACK(bool_flag_init)
OMNISAN_FUZZERS_CALLBACK(pcs_init)
OMNISAN_FUZZERS_CALLBACK(trace_cmp)
OMNISAN_FUZZERS_CALLBACK(trace_cmp1)
OMNISAN_FUZZERS_CALLBACK(trace_cmp2)
OMNISAN_FUZZERS_CALLBACK(trace_cmp4)
OMNISAN_FUZZERS_CALLBACK(trace_cmp8)
OMNISAN_FUZZERS_CALLBACK(trace_const_cmp1)
OMNISAN_FUZZERS_CALLBACK(trace_const_cmp2)
OMNISAN_FUZZERS_CALLBACK(trace_const_cmp4)
OMNISAN_FUZZERS_CALLBACK(trace_const_cmp8)
OMNISAN_FUZZERS_CALLBACK(trace_div4)
OMNISAN_FUZZERS_CALLBACK(trace_div8)
OMNISAN_FUZZERS_CALLBACK(trace_gep)
OMNISAN_FUZZERS_CALLBACK(trace_pc_indir)
OMNISAN_FUZZERS_CALLBACK(trace_switch)
OMNISAN_FUZZERS_CALLBACK(load1)
OMNISAN_FUZZERS_CALLBACK(load2)
OMNISAN_FUZZERS_CALLBACK(load4)
OMNISAN_FUZZERS_CALLBACK(load8)
OMNISAN_FUZZERS_CALLBACK(load16)
OMNISAN_FUZZERS_CALLBACK(store1)
OMNISAN_FUZZERS_CALLBACK(store2)
OMNISAN_FUZZERS_CALLBACK(store4)
OMNISAN_FUZZERS_CALLBACK(store8)
OMNISAN_FUZZERS_CALLBACK(store16)
// clang-format on

#undef OMNISAN_FUZZERS_CALLBACK

}  // namespace omnisan
