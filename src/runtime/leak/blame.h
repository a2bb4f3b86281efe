// Which blocks the program does not answer for. These are no leaks, and neither is what they point to.
#pragma once

#include "base/containers/hash_map.h"
#include "heap/block.h"

namespace omnisan {

// `pc` lies in a module that was rebuilt. These three are thread-safe.
void note_rebuilt_module(uptr pc);
bool is_any_module_rebuilt();

// The program has said that this block may leak.
void excuse_block(const Block& block);

// For one leak check, while the other threads are paused.
class Blame {
 public:
  explicit Blame(std::span<const StackId> excused_stacks);

  bool is_excused(const Block& block);

 private:
  enum class Verdict : u8 { kUnknown, kExcused, kBlamed };

  bool is_excused(StackId allocation) const;

  Range loader_;
  Range c_library_;
  bool is_program_rebuilt_;
  HashMap<Verdict> verdicts_;  // by allocation stack
};

// The addresses of the loaded module around `address`. It takes no lock.
Range module_around(uptr address);

Range c_library_range();

}  // namespace omnisan
