// Prebuilt code that nobody has described, and that might order threads by means which the runtime cannot see.
#pragma once

namespace omnisan {

struct Thread;

struct ForeignCode {
  const char* library;  // the name of its file
  // Without atomics it can only meet the program's own, at the pointers that it is given.
  bool has_atomics;
};

// For a thread that goes into `code`, comes out of it, or synchronises in it. See possible_order.h.
void give_possible_order(Thread& thread, const ForeignCode& code);
void take_possible_order(Thread& thread, const ForeignCode& code);

}  // namespace omnisan
