// The calls by which the program describes its own memory: its pools, its containers and its fibers' stacks.
#include "address/forbidden_ranges.h"
#include "entry/llvm_api/fiber_bounds.h"
#include "lifetime/vector_elements.h"

namespace omnisan {
namespace {

constinit thread_local FiberBounds asan_fiber_bounds;

// Of the storage, `before` was in use and `after` is now.
void move_contents(Range before, Range after) {
  // Nothing tells when prebuilt code has changed such a container, so this has to be asked for.
  if (options.detect_container_overflow != 1) return;
  in_runtime([&](const Thread& thread) {
    forbid(thread, {before.begin, std::min(before.end, after.begin)}, Kind::kContainerOverflow);
    forbid(thread, {std::max(before.begin, after.end), before.end}, Kind::kContainerOverflow);
    allow({after.begin, std::min(after.end, before.begin)});
    allow({std::max(after.begin, before.end), after.end});
  });
}

OMNISAN_NOINLINE void move_end(Range storage, uptr old_end, uptr new_end) {
  if (options.detect_container_overflow == 0 || !options.detect_address_errors) return;
  bool is_vector = true;
  in_runtime([&](Thread&) { is_vector = move_end_of_vector(storage, old_end, new_end); });
  if (!is_vector) move_contents({storage.begin, old_end}, {storage.begin, new_end});
}

bool is_unaddressable(uptr address) {
  return is_program_memory(address) && first_unaddressable({address, address + 1}) == address;
}

// The first byte of `storage` that is addressable outside `contents`, or unaddressable inside; or zero.
uptr first_wrong_byte(Range storage, Range contents) {
  if (options.detect_container_overflow != 1 || current_thread().machine_stack.overlaps(storage)) return 0;
  for (uptr address = storage.begin; address < storage.end; ++address) {
    if (is_unaddressable(address) == contents.contains(address)) return address;
  }
  return 0;
}

}  // namespace

OMNISAN_EXPORT void __asan_poison_memory_region(uptr begin, usize size) {
  in_runtime([&](const Thread& thread) { forbid(thread, {begin, begin + size}, Kind::kUseAfterPoison); });
}

OMNISAN_EXPORT void __asan_unpoison_memory_region(uptr begin, usize size) {
  const InRuntime inside;
  allow({begin, begin + size});
}

OMNISAN_EXPORT int __asan_address_is_poisoned(uptr address) { return is_unaddressable(address) ? 1 : 0; }

OMNISAN_EXPORT uptr __asan_region_is_poisoned(uptr begin, usize size) {
  const Range range{begin, begin + size};
  if (size == 0) return 0;
  if (!is_program_memory(range)) return begin;
  const uptr first = first_unaddressable(range);
  return first != range.end ? first : 0;
}

OMNISAN_EXPORT void __sanitizer_annotate_contiguous_container(uptr begin, uptr end, uptr old_middle, uptr new_middle) {
  if (!try_move_end_quickly({begin, end}, old_middle, new_middle)) move_end({begin, end}, old_middle, new_middle);
}

OMNISAN_EXPORT void __sanitizer_annotate_double_ended_contiguous_container(uptr /*storage_begin*/, uptr /*storage_end*/,
                                                                           uptr old_begin, uptr old_end, uptr new_begin,
                                                                           uptr new_end) {
  move_contents({old_begin, old_end}, {new_begin, new_end});
}

// The two may overlap, as for memmove.
OMNISAN_EXPORT void __sanitizer_copy_contiguous_container_annotations(uptr from, uptr from_end, uptr to,
                                                                      uptr /*to_end*/) {
  if (options.detect_container_overflow != 1) return;
  in_runtime([&](const Thread& thread) {
    const usize size = from_end - from;
    for (usize done = 0; done < size; ++done) {
      const usize offset = to < from ? done : size - 1 - done;
      const Range byte{to + offset, to + offset + 1};
      is_unaddressable(from + offset) ? forbid(thread, byte, Kind::kContainerOverflow) : allow(byte);
    }
  });
}

OMNISAN_EXPORT uptr __sanitizer_contiguous_container_find_bad_address(uptr begin, uptr middle, uptr end) {
  return first_wrong_byte({begin, end}, {begin, middle});
}

OMNISAN_EXPORT uptr __sanitizer_double_ended_contiguous_container_find_bad_address(uptr storage_begin, uptr begin,
                                                                                   uptr end, uptr storage_end) {
  return first_wrong_byte({storage_begin, storage_end}, {begin, end});
}

OMNISAN_EXPORT int __sanitizer_verify_contiguous_container(uptr begin, uptr middle, uptr end) {
  return first_wrong_byte({begin, end}, {begin, middle}) == 0 ? 1 : 0;
}

OMNISAN_EXPORT int __sanitizer_verify_double_ended_contiguous_container(uptr storage_begin, uptr begin, uptr end,
                                                                        uptr storage_end) {
  return first_wrong_byte({storage_begin, storage_end}, {begin, end}) == 0 ? 1 : 0;
}

// Frames of local variables belong to no stack, so a switch has nothing to save.
OMNISAN_EXPORT void __sanitizer_start_switch_fiber(void** saved, uptr bottom, usize size) {
  give_result<void*>(saved, nullptr);
  asan_fiber_bounds.start_switch(bottom, size);
}

OMNISAN_EXPORT void __sanitizer_finish_switch_fiber(void* /*saved*/, uptr* old_bottom, usize* old_size) {
  asan_fiber_bounds.finish_switch(old_bottom, old_size);
}

// Memory is poisoned in units of 8 bytes at most, which is what programs ask for. No shadow has ASan's form.
OMNISAN_EXPORT void __asan_get_shadow_mapping(usize* scale, usize* offset) {
  give_result<usize>(scale, 3);
  give_result<usize>(offset, 0);
}

// Where a function's variables live is settled when it is compiled.
OMNISAN_EXPORT void __asan_suppress_fake_stack() {}
OMNISAN_EXPORT void __asan_unsuppress_fake_stack() {}

// The machine stack is never unaddressable, so a function that does not return leaves nothing to clean.
OMNISAN_EXPORT void __asan_handle_no_return() {}

}  // namespace omnisan
