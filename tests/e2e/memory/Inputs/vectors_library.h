#pragma once

#include <vector>

// Its constructor writes nothing.
struct Blank {
  Blank() {}
  int value;
};

// The program defines its constructor.
struct Named {
  explicit Named(int number);
  int id;
};

void append_byte(std::vector<unsigned char>& bytes, unsigned char value);
void append_blank(std::vector<Blank>& blanks);
void append_named(std::vector<Named>& all);
void append_block(std::vector<int*>& blocks);
void call_back(void (*function)());
