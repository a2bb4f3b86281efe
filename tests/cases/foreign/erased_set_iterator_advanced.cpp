// expect: heap-use-after-free
// mentions: fill_set drop_item step_forward
// An iterator is advanced after its element was erased. The only read of the
// freed node happens in the tree-walking code of the prebuilt C++ library.
#include <set>

using Set = std::set<int>;
static volatile int sink;

__attribute__((noinline)) void fill_set(Set& items) {
  items.insert(20);
  items.insert(10);
  items.insert(30);
  sink = 1;
}

__attribute__((noinline)) void drop_item(Set& items, Set::iterator at) {
  items.erase(at);
  sink = 2;
}

__attribute__((noinline)) void step_forward(Set::iterator& at) {
  ++at;
  sink = *at;
}

int main() {
  Set items;
  fill_set(items);
  Set::iterator at = items.find(20);
  drop_item(items, at);
  step_forward(at);
  return 0;
}
