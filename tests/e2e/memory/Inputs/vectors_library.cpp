// Prebuilt code, which changes vectors and tells nobody.
#include "vectors_library.h"

void append_byte(std::vector<unsigned char>& bytes, unsigned char value) { bytes.push_back(value); }
void append_blank(std::vector<Blank>& blanks) { blanks.emplace_back(); }
void append_named(std::vector<Named>& all) { all.emplace_back(7); }
void append_block(std::vector<int*>& blocks) { blocks.push_back(new int(1)); }
void call_back(void (*function)()) {
  function();
  asm volatile("");  // no tail call
}
