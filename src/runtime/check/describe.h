// Says what the memory at an address is.
#pragma once

#include "heap/block.h"

namespace omnisan {

struct Description {
  Kind error = Kind::kUseAfterPoison;  // what an access there is, if the address is unaddressable
  u64 subject = 0;                     // the same for all objects that one place in the code makes
  std::optional<Block> block;
};

// Adds evidence about `finding.address`: the block or variable that holds it, or the nearest one.
Description describe_address(Finding& finding);

// Adds the block's allocation, its free, and what lay at `finding.address` before it.
void describe_block(Finding& finding, const Block& block);

// Adds the creation of the threads that the finding names, and reports it.
void submit(Finding& finding);

}  // namespace omnisan
