// The spare capacity of std::vector, also where prebuilt code fills it.
// RUN: %native_cxx -O2 -fPIC -shared %S/Inputs/vectors_library.cpp -o %t.so
// RUN: %cxx -O1 -w %s %t.so -o %t && %t 2>&1 | %expect %s
// RUN: env ASAN_OPTIONS=detect_container_overflow=0 %t popped 2>&1 | %expect %s --check-prefix=OFF
// RUN: %native_cxx -O2 -stdlib=libc++ -c %S/Inputs/vectors_library.cpp -o %t.o
// RUN: %cxx -O0 -w -stdlib=libc++ %s %t.o -o %t && %t 2>&1 | %expect %s
// OFF: exit 0
#include <fcntl.h>

#include <thread>

#include "Inputs/scenarios.h"
#include "Inputs/vectors_library.h"

Named::Named(int number) : id(number) {}

// CHECK-LABEL: == popped
// CHECK: 4 bytes inside the 8-byte heap block
// CHECK: SUMMARY: OmniSanitizer: container-overflow
SCENARIO(popped) {
  std::vector<int> values{1, 2};
  values.pop_back();
  opaque(opaque(values.data())[1]);
}

// CHECK-LABEL: == read_into_capacity
// CHECK: SUMMARY: OmniSanitizer: container-overflow
SCENARIO(read_into_capacity) {
  std::vector<char> buffer;
  buffer.reserve(4 << 20);
  REQUIRE(read(open("/dev/zero", O_RDONLY), buffer.data(), 100) == 100);
}

// CHECK-LABEL: == written_under_a_test_framework
// CHECK: SUMMARY: OmniSanitizer: container-overflow
SCENARIO(written_under_a_test_framework) {
  call_back([] {
    std::vector<long> values;
    values.reserve(3);
    opaque(values.data())[0] = 1;
  });
}

// CHECK-LABEL: == race_beside_a_new_element
// CHECK: SUMMARY: OmniSanitizer: data-race
SCENARIO(race_beside_a_new_element) {
  std::vector<int> values;
  values.reserve(4);
  values.push_back(1);
  int* first = values.data();
  std::thread other([first] { usleep(50000), opaque(*first); });
  *opaque(first) = 2;
  values.push_back(3);
  other.join();
}

// CHECK-LABEL: == prebuilt_code_appends_every_byte
// CHECK-NEXT: exit 0
SCENARIO(prebuilt_code_appends_every_byte) {
  for (int value = 0; value < 256; ++value) {
    std::vector<unsigned char> bytes{0};
    bytes.reserve(8);
    bytes.pop_back();
    append_byte(bytes, value);
    REQUIRE(bytes[0] == value);
  }
}

// CHECK-LABEL: == prebuilt_code_writes_nothing
// CHECK-NEXT: exit 0
SCENARIO(prebuilt_code_writes_nothing) {
  const auto blanks = new std::vector<Blank>;
  blanks->reserve(8);
  append_blank(*blanks);
  opaque(blanks->data())->value = 1;
  delete blanks;
}

// CHECK-LABEL: == prebuilt_code_calls_our_constructor
// CHECK-NEXT: exit 0
SCENARIO(prebuilt_code_calls_our_constructor) {
  std::vector<Named> all;
  all.reserve(8);
  append_named(all);
  REQUIRE(all[0].id == 7);
}

// CHECK-LABEL: == prebuilt_code_appends_the_only_pointer
// CHECK-NEXT: exit 0
SCENARIO(prebuilt_code_appends_the_only_pointer) {
  static const auto blocks = new std::vector<int*>;
  blocks->reserve(8);
  append_block(*opaque(blocks));
}
