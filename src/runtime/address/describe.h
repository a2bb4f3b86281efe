// Says what the memory at an address is.
#pragma once

#include "heap/block.h"

namespace omnisan {

struct Description {
  Kind error = Kind::kUseAfterPoison;  // what an access there is, if the address is unaddressable
  u64 subject = 0;                     // the same for all objects that one place in the code makes
  std::optional<Block> block;
};

// How far `address` is from `object`, for choosing the object that an access was meant for. Overflows are far more
// common than underflows, and reach further.
constexpr usize remoteness(uptr address, Range object) {
  return address < object.begin ? 4 * (object.begin - address) : address < object.end ? 0 : address - object.end + 1;
}

// Adds evidence about `finding.address`: the block or variable that holds it, or the nearest one.
Description describe_address(Finding& finding);

// Adds the block's allocation, its free, and what lay at `finding.address` before it.
void describe_block(Finding& finding, const Block& block);

// Called inside the runtime, before each address error is reported.
inline constinit void (*on_address_error)(const Finding&) = nullptr;

// Called for each finding, to tell how a schedule has steered the run.
inline constinit void (*add_to_finding)(Finding&) = nullptr;

// Adds the creation of the threads that the finding names, and reports it.
void submit(Finding& finding);

}  // namespace omnisan
