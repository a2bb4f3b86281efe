// What the models of jemalloc, tcmalloc and mimalloc are made of. Their blocks come from the runtime's heap, so that
// they are checked, and mix with those of malloc.
#pragma once

#include "entry/binding/models.h"
#include "entry/models/library_blocks.h"
#include "lifetime/allocation.h"

namespace omnisan {

// When the heap has no such block the library gets the call, and fails in its own way.
uptr make_block(const ModelledCall& call, const Request& request);

// For the first `limit` characters of the string in the first argument.
uptr make_string(const ModelledCall& call, usize limit);

// As posix_memalign.
uptr make_block_at(const ModelledCall& call);

// These take the block in the first argument, and leave it to the library if it is one of its own. `request.zeroed` is
// about the part that is added.
uptr free_block(const ModelledCall& call, const char* function);
uptr resize_block(const ModelledCall& call, const Request& request);
uptr size_of_block(const ModelledCall& call);

// For a function that resizes the block in the argument `index` into a place that only the library knows.
uptr resize_in_library(ModelledCall& call, usize index, usize size);

}  // namespace omnisan
