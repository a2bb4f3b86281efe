#include "entry/models/allocators.h"

#include <array>
#include <cstring>

#include "entry/libc/memory/heap_calls.h"
#include "entry/out_parameters.h"
#include "uninit/uninit.h"

namespace omnisan {
namespace {

bool is_valid_alignment(usize alignment) { return alignment == 0 || std::has_single_bit(alignment); }

// Natively a library's own functions release the blocks of malloc and new alike.
void release_any_family(Caller caller, uptr address, const char* function) {
  if (!before_release(pointer_to(address))) return;
  const InRuntime inside;
  Release how{function};
  if (const std::optional<Block> block = block_at(address); block && block->begin == address) {
    how.family = block->header->family;
    how.alignment = usize{1} << block->header->alignment_log & ~usize{1};
  }
  release_tracked(inside.thread, caller, address, how);
}

bool is_left_to_library(uptr block) { return block != 0 && !is_in_own_heap(block) && !kStackFrames.contains(block); }

}  // namespace

uptr make_block(const ModelledCall& call, const Request& request) {
  void* block = is_valid_alignment(request.alignment) ? allocate_for(call.caller, request) : nullptr;
  return block != nullptr ? address_of(block) : call.forward();
}

uptr make_string(const ModelledCall& call, usize limit) {
  const char* text = pointer_to<char>(call.arguments[0]);
  const usize length = text != nullptr ? strnlen(text, limit) : 0;
  void* copy = text != nullptr ? allocate_for(call.caller, {.size = length + 1, .zeroed = true}) : nullptr;
  return copy != nullptr ? address_of(std::memcpy(copy, text, length)) : 0;
}

uptr make_block_at(const ModelledCall& call) {
  const auto [place, alignment, size] = std::array{call.arguments[0], call.arguments[1], call.arguments[2]};
  if (place == 0 || !std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* block = allocate_aligned(call.caller, alignment, size);
  if (block == nullptr) return ENOMEM;
  give_result(pointer_to<void*>(place), block);
  return 0;
}

uptr free_block(const ModelledCall& call, const char* function) {
  const uptr block = call.arguments[0];
  if (is_left_to_library(block)) return call.forward();
  if (block != 0) release_any_family(call.caller, block, function);
  return 0;
}

uptr resize_block(const ModelledCall& call, const Request& request) {
  const uptr old = call.arguments[0];
  if (is_left_to_library(old)) return call.forward();
  if (old == 0) return make_block(call, request);
  if (!is_valid_alignment(request.alignment)) return 0;
  void* moved = allocate_for(call.caller, request);
  if (moved == nullptr) return 0;
  const usize kept = std::min(usable_size(pointer_to(old)), request.size);
  in_runtime([&](Thread& thread) { move_to_new_block(thread, address_of(moved), old, kept); });
  release_any_family(call.caller, old, "realloc");
  return address_of(moved);
}

uptr size_of_block(const ModelledCall& call) {
  return is_left_to_library(call.arguments[0]) ? call.forward() : usable_size(pointer_to(call.arguments[0]));
}

uptr resize_in_library(ModelledCall& call, usize index, usize size) {
  const uptr old = call.arguments[index];
  if (!is_in_own_heap(old)) return call.forward();
  call.arguments[index] = 0;
  const uptr moved = call.forward();
  if (moved == 0) return 0;
  std::memcpy(pointer_to(moved), pointer_to(old), std::min(usable_size(pointer_to(old)), size));
  release_any_family(call.caller, old, "realloc");
  return moved;
}

}  // namespace omnisan
