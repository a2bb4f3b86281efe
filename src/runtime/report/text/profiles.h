// What a program can ask to be told beside its findings: its live heap by stack, and where its coverage went.
#pragma once

#include <span>

#include "base/text.h"
#include "depot/depots.h"

namespace omnisan {

struct HeapShare {
  StackId stack = 0;
  usize bytes = 0;
  usize blocks = 0;
};

// Sorts the shares, and tells the largest until they make up `percent` of the bytes.
void write_heap_profile(Writer& out, std::span<HeapShare> shares, usize percent, usize most_stacks);

void write_coverage_note(Writer& out, std::string_view path, usize places, bool is_written);

}  // namespace omnisan
