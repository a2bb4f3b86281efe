// The length that new[] stores before an array, for which clang calls these two.
#include "entry/in_runtime.h"
#include "heap/heap.h"

namespace omnisan {

// The length that new[] stores before an array is not the program's to touch.
OMNISAN_EXPORT void __asan_poison_cxx_array_cookie(uptr address) {
  const InRuntime inside;
  const std::optional<Block> block = block_at(address);
  if (block && block->begin == address && block->header->family == Family::kNewArray) {
    set_addressable({address, address + 8}, false);
  }
}

OMNISAN_EXPORT usize __asan_load_cxx_array_cookie(const usize* cookie) {
  // After a second delete[], no destructor should run again.
  const InRuntime inside;
  const std::optional<Block> block = block_at(address_of(cookie));
  return block && block->is_freed() ? 0 : *cookie;
}

}  // namespace omnisan
