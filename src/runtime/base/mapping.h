// Pages straight from the kernel. They read as zero and cost memory only once they are touched.
#pragma once

#include "platform/compiler.h"

namespace omnisan {

// Null if the kernel refuses.
void* try_map_pages(usize size);
// Ends the process if the kernel refuses; `purpose` completes "out of memory for ...".
void* map_pages(usize size, const char* purpose);
void unmap_pages(void* pages, usize size);

// Maps exactly `range`, where nothing may be mapped yet. Returns zero or the error number.
int map_vacant_range(Range range, int protection);

// Makes `range` read as zero. Where it is large, its whole pages go back to the kernel.
void zero_and_release(Range range);

void advise(Range range, int advice);

}  // namespace omnisan
