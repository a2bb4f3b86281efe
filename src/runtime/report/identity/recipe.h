// What "the same bug" means: fingerprint v2. The runtime feeds it from live stacks, and the `omnisan` command from
// stored ones. Users keep the results in baselines, so the recipe, which docs/reports.md gives, never changes.
#pragma once

#include <span>

#include "base/containers/vector.h"
#include "symbolize/symbolize.h"

namespace omnisan {

// What the recipe needs of a frame outside the runtime, as hashes.
struct FrameKey {
  // Of a stack, only the frames of the best standing that it has are used.
  enum class Standing : u8 { kSystem, kProgramWithoutSource, kProgram };

  static FrameKey of(const SourceFrame& frame);

  u64 function;
  u64 bare_name;
  u64 line;
  Standing standing;
  bool is_wrapper;
};

// A piece of evidence.
struct Clue {
  std::string_view role;    // as the JSON names it
  Vector<FrameKey> frames;  // innermost first
  std::string_view name;    // of a variable
  std::string_view function;
  u32 line = 0;
};

struct Identity {
  u64 fingerprint = 0;
  // These two tell the places of one bug apart, and hold only within one build.
  u64 own_lines = 0;  // without those of the callers
  u64 all_lines = 0;
};

Identity identify(std::string_view kind, std::span<const Clue> clues);

// Whether its name says that it allocates, copies, frees or locks for its caller, as xmalloc and makeNode do.
bool is_wrapper(std::string_view function);

}  // namespace omnisan
