// <sanitizer/common_interface_defs.h>, and the folding of library names in frames.
// RUN: rm -f %t.log.* && %cxx -std=c++20 %s -o %t
// RUN: %t names 2>&1 | FileCheck %s --check-prefix=NAMES --implicit-check-not=OmniSanitizer
// RUN: %status 66 %t unaligned 2>&1 | FileCheck %s --check-prefixes=REPORT,EXIT
// RUN: env OMNISAN_OPTIONS=halt_on_error=1 %status 66 %t unaligned 2>&1 | FileCheck %s --check-prefixes=REPORT,HALT
// RUN: %status 66 %t descriptor 2>/dev/null | FileCheck %s --check-prefix=REPORT
// RUN: %status 66 %t %t.log > %t.out && FileCheck %s --check-prefix=FILE < "$(head -n 1 %t.out)"
#include <sanitizer/common_interface_defs.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

int answer = 42;

extern "C" void __sanitizer_report_error_summary(const char* summary) { std::printf("own %s\n", summary); }

void print_names(const std::vector<int>& /*unused*/) {
  __sanitizer_print_stack_trace();
  // NAMES: #1 {{.*}} in print_names(std::vector<int> const&) {{.*}}common_interface.cpp:[[@LINE-1]]
  // NAMES: #2 {{.*}} in main
  char text[4096];
  __sanitizer_symbolize_pc(__sanitizer_return_address(), "%F at %s, 100%%", text, sizeof text);
  std::printf("%s, then %d\n", text, text[std::strlen(text) + 1]);
  // NAMES: in main at {{.*}}common_interface.cpp, 100%, then 0
  __sanitizer_symbolize_pc(__sanitizer_return_address(), "%f", text, 4);
  std::printf("cut to '%s'\n", text);
  // NAMES: cut to 'ma'
  __sanitizer_symbolize_global(&answer, "%g:%l", text, sizeof text);
  std::puts(text);
  // NAMES: answer:16
  void* offset;
  if (__sanitizer_get_module_and_offset_for_pc(__sanitizer_return_address(), text, sizeof text, &offset) && offset)
    std::puts(text);
  // NAMES: common_interface.cpp.tmp
  const int first = __sanitizer_acquire_crash_state();
  std::printf("crash state %d %d\n", first, __sanitizer_acquire_crash_state());
  // NAMES: crash state 1 0
}

void load_past_the_end() {
  char* block = static_cast<char*>(std::malloc(8));
  __sanitizer_unaligned_store32(block + 1, 0x01010101);
  if (block[4] != 1 || __sanitizer_unaligned_load16(block + 3) != 0x101) std::abort();
  __sanitizer_unaligned_load64(block + 1);
  // FILE: ERROR: OmniSanitizer: heap-buffer-overflow
  // REPORT: Read of size 8
  // REPORT: own SUMMARY: OmniSanitizer: heap-buffer-overflow {{.*}}common_interface.cpp:[[@LINE-3]]
  std::free(block);
  std::puts("went on");
  // EXIT-NEXT: went on
  // EXIT-NEXT: dying
  // HALT-NEXT: dying
}

int main(int /*count*/, char** words) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  __sanitizer_set_death_callback([] { std::puts("dying"); });
  const std::string_view word = words[1];
  if (word == "names") {
    print_names({});
    return 0;
  }
  if (word == "descriptor") __sanitizer_set_report_fd(reinterpret_cast<void*>(1));
  if (word.ends_with(".log")) {
    __sanitizer_set_report_path(words[1]);
    std::puts(__sanitizer_get_report_path());
  }
  load_past_the_end();
}
