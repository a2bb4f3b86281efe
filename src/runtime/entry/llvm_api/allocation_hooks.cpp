// <sanitizer/allocator_interface.h>: hooks, and questions about the heap.
#include "entry/llvm_api/allocation_hooks.h"

#include "base/containers/hash_map.h"
#include "base/log.h"
#include "entry/in_runtime.h"
#include "entry/models/library_blocks.h"
#include "heap/heap.h"
#include "leak/blame.h"
#include "report/text/profiles.h"

extern "C" {
__attribute__((weak, visibility("default"))) void __sanitizer_malloc_hook(const void* block, size_t size);
__attribute__((weak, visibility("default"))) void __sanitizer_free_hook(const void* block);
__attribute__((weak, visibility("default"))) int __sanitizer_ignore_free_hook(const void* block);
}

namespace omnisan {
namespace {

struct Hooks {
  void (*allocated)(const void*, usize);
  void (*releasing)(const void*);
};

constinit Hooks installed[5] = {};
constinit std::atomic<usize> installed_count{0};
constinit thread_local u32 excusing_depth = 0;

std::optional<Block> live_block_around(const void* pointer) {
  const InRuntime inside;
  const uptr address = address_of(pointer);
  const std::optional<Block> block = block_at(address);
  return block && block->is_live() && (address == block->begin || block->range().contains(address)) ? block
                                                                                                    : std::nullopt;
}

struct HeapTotals {
  usize live_bytes = 0;
  usize held_bytes = 0;  // with gaps and freed blocks
};

void walk_heap(FunctionRef<void(const Block&)> visit) {
  Thread& thread = current_thread();
  if (is_busy(thread)) return;
  pause_other_threads(thread);
  const InRuntime inside;
  for_each_block(visit);
  resume_other_threads();
}

HeapTotals add_up_heap() {
  HeapTotals totals;
  walk_heap([&](const Block& block) {
    if (block.is_live()) totals.live_bytes += block.header->size;
    if (kSmallBlocks.contains(block.begin) || is_mapped(block)) totals.held_bytes += ThreadHeap::bytes_held_by(block);
  });
  return totals;
}

}  // namespace

void start_allocation_hooks() {
  if (__sanitizer_malloc_hook != nullptr || __sanitizer_free_hook != nullptr ||
      __sanitizer_ignore_free_hook != nullptr) {
    ++allocation_watchers;
  }
}

void start_excusing_blocks() {
  if (excusing_depth++ == 0) ++allocation_watchers;
}

bool stop_excusing_blocks() {
  if (excusing_depth == 0) return false;
  if (--excusing_depth == 0) --allocation_watchers;
  return true;
}

void run_allocation_hooks(uptr block, usize size) {
  if (block == 0) return;
  if (excusing_depth != 0) in_runtime([&](Thread&) { excuse_block(*block_at(block)); });
  if (__sanitizer_malloc_hook != nullptr) __sanitizer_malloc_hook(pointer_to(block), size);
  for (const Hooks& hooks : std::span(installed, installed_count.load())) hooks.allocated(pointer_to(block), size);
}

bool run_release_hooks(void* block) {
  if (is_library_block(block)) {
    free_library_block(block);
    return false;
  }
  if (__sanitizer_ignore_free_hook != nullptr && __sanitizer_ignore_free_hook(block) != 0) return false;
  if (__sanitizer_free_hook != nullptr) __sanitizer_free_hook(block);
  for (const Hooks& hooks : std::span(installed, installed_count.load())) hooks.releasing(block);
  return true;
}

// Not thread-safe, by its contract.
OMNISAN_EXPORT int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const void*, usize),
                                                             void (*releasing)(const void*)) {
  if (allocated == nullptr || releasing == nullptr || installed_count == std::size(installed)) return 0;
  installed[installed_count] = {allocated, releasing};
  ++allocation_watchers;
  return static_cast<int>(++installed_count);
}

OMNISAN_EXPORT const void* __sanitizer_get_allocated_begin(const void* pointer) {
  const std::optional<Block> block = live_block_around(pointer);
  return block ? pointer_to(block->begin) : nullptr;
}

OMNISAN_EXPORT int __sanitizer_get_ownership(const void* pointer) {
  return pointer != nullptr && __sanitizer_get_allocated_begin(pointer) == pointer ? 1 : 0;
}

OMNISAN_EXPORT usize __sanitizer_get_allocated_size(const void* pointer) {
  const std::optional<Block> block = live_block_around(pointer);
  return block && block->begin == address_of(pointer) ? block->header->size : 0;
}

OMNISAN_EXPORT usize __sanitizer_get_allocated_size_fast(const void* pointer) {
  return __sanitizer_get_allocated_size(pointer);
}

OMNISAN_EXPORT usize __sanitizer_get_estimated_allocated_size(usize size) { return size; }

// These three walk the heap, so that malloc and free need keep no count.
OMNISAN_EXPORT usize __sanitizer_get_current_allocated_bytes() { return add_up_heap().live_bytes; }
OMNISAN_EXPORT usize __sanitizer_get_heap_size() { return add_up_heap().held_bytes; }

OMNISAN_EXPORT usize __sanitizer_get_free_bytes() {
  const HeapTotals totals = add_up_heap();
  return totals.held_bytes - totals.live_bytes;
}

OMNISAN_EXPORT usize __sanitizer_get_unmapped_bytes() { return 0; }

OMNISAN_EXPORT void __sanitizer_print_memory_profile(usize percent, usize most_stacks) {
  std::optional<HashMap<HeapShare>> by_stack(std::in_place);
  walk_heap([&](const Block& block) {
    if (!block.is_live()) return;
    HeapShare& share = (*by_stack)[u64{block.header->allocated_at} + 1];
    share = {block.header->allocated_at, share.bytes + block.header->size, share.blocks + 1};
  });
  const InRuntime inside;
  Vector<HeapShare> shares;
  by_stack->for_each([&](u64, const HeapShare& share) { shares.push_back(share); });
  by_stack.reset();  // while inside the runtime
  Text text;
  write_heap_profile(text, shares, percent, most_stacks);
  write_log(text.view());
}

// A hint. Large blocks go back to the kernel by themselves, and small ones never do.
OMNISAN_EXPORT void __sanitizer_purge_allocator() {}

}  // namespace omnisan
