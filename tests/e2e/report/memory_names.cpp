// Reports name memory as the source does, and never by a guess.
// RUN: %cxx -w %s %S/Inputs/account.cpp -o %t && %status 66 %t 2>&1 | FileCheck %s
// RUN: %cxx -w -O2 -gdwarf-4 %s %S/Inputs/account.cpp -o %t && %status 66 %t 2>&1 | FileCheck %s
#include <sanitizer/asan_interface.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "Inputs/account.h"

#define NOINLINE __attribute__((noinline))
// A macro, so that each read has a line and a function of its own, and none counts as a repeat.
#define READ(address) [](const volatile void* at) NOINLINE { (void)*static_cast<const volatile char*>(at); }(address)
#define SHOW(address) (ASAN_POISON_MEMORY_REGION(address, 1), READ(address), ASAN_UNPOISON_MEMORY_REGION(address, 1))

struct Empty {};
struct Base {
  int id;
};
struct Row : Empty, Base {
  static int count;
  char name[6];
  union {
    long large;
    char small;
  };
  unsigned low : 4, high : 4;
};
struct Counted {
  NOINLINE ~Counted() { asm(""); }
  int first, second;
};
struct Twin {
  int left, right;
};

Row rows[4];
short grid[3][5];

void variables() {
  // CHECK: is rows[3].name[2], in the 128-byte global variable 'rows'
  SHOW(&rows[3].name[2]);
  // CHECK: is rows[1].id, in
  SHOW(&rows[1].id);
  // CHECK: is 2 bytes inside rows[0].large, in
  SHOW(reinterpret_cast<char*>(&rows[0].large) + 2);
  // Either member of the union may be meant.
  // CHECK: is 16 bytes inside rows[2], in
  SHOW(&rows[2].small);
  // CHECK: is grid[2][4], in
  SHOW(&grid[2][4]);
  const volatile int past = 4;
  // CHECK: (rows[4].name[0]) is located 4 bytes after the
  READ(rows[past].name);

  std::array<Twin, 3> twins{};
  // CHECK: is twins[2].right, in the 24-byte local variable 'twins'
  SHOW(&twins[2].right);
  Account account;
  // CHECK: is 8 bytes inside account.owner, in
  SHOW(reinterpret_cast<char*>(&account.owner) + 8);
}

template <typename Pair>
NOINLINE void in_template() {
  Pair pair{};
  SHOW(&pair);
}

void blocks() {
  // make_unique has one `new` for both types, which have the same size.
  const auto twin = std::make_unique<Twin>();
  const auto single = std::make_unique<Counted>();
  // CHECK: is Twin::right, in the 8-byte heap block
  SHOW(&twin->right);
  // CHECK: is Counted::second, in the 8-byte heap block
  SHOW(&single->second);
  auto* counted = new Counted[3];
  // CHECK: is Counted[2].first, in the 32-byte heap block
  SHOW(&counted[2].first);
  delete[] counted;
  std::vector<Row> table(5);
  // CHECK: is Row[4].name[1], in
  SHOW(&table[4].name[1]);
  const auto shared = std::make_shared<Account>();
  // CHECK: is Account::balance, in
  SHOW(&shared->balance);
  std::map<int, Twin> by_number;
  // CHECK: is std::pair<const int, Twin>::second.left, in
  SHOW(&by_number[1].left);

  auto* zeroed = static_cast<char*>(std::calloc(1, 8));
  // CHECK: is located 3 bytes inside the 8-byte heap block {{.*}}, allocated with calloc
  SHOW(zeroed + 3);
  std::free(zeroed);
  char* copy = strdup("text");
  // CHECK: 5-byte heap block {{.*}}, allocated with strdup
  SHOW(copy);
  std::free(copy);
}

std::mutex registry_mutex;

NOINLINE void lock_both(std::mutex& outer, std::mutex& inner) {
  const std::lock_guard<std::mutex> first(outer);
  const std::lock_guard<std::mutex> second(inner);
}

void locks() {
  const auto account = std::make_unique<Account>();
  // CHECK: lock-order-inversion
  // CHECK-DAG: Lock registry_mutex was taken
  // CHECK-DAG: Lock Account::mutex at 0x{{[0-9a-f]+}} was taken
  lock_both(registry_mutex, account->mutex);
  lock_both(account->mutex, registry_mutex);
}

int main() {
  variables();
  blocks();
  locks();
  // The two variables have one name, line and size, so neither type is trusted.
  // CHECK: is located 0 bytes inside the 8-byte local variable 'pair'
  in_template<Twin>();
  in_template<Counted>();
}
