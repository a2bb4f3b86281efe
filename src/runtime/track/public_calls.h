// The table behind <omnisan/track.h>, which the preload and the sanitizer's runtime each export.
#pragma once

#include "omnisan/track.h"
#include "track/tracker.h"

namespace omnisan::track {

// A `Host` is made for the length of each call, and its `->` leads to the process's tracker.
template <typename Host>
struct PublicCalls {
  static std::string_view name_of(const char* name) { return name != nullptr ? name : "(unnamed)"; }

  static unsigned tag_enter(const char* name) { return Host()->enter_tag(name_of(name)); }
  static void tag_leave(unsigned outer) { Host()->leave_tag(outer); }

  static void pool_allocated(const char* pool, const void* block, usize size) {
    if (block != nullptr) Host()->pool_allocated(name_of(pool), address_of(block), size, __builtin_frame_address(0));
  }
  static void pool_freed(const char* pool, const void* block) { Host()->pool_freed(name_of(pool), address_of(block)); }
  static void pool_cleared(const char* pool, const void* begin, usize size) {
    Host()->pool_cleared(name_of(pool), {address_of(begin), address_of(begin) + size});
  }

  static constexpr omnisan_tracker_v1 kTable{tag_enter, tag_leave, pool_allocated, pool_freed, pool_cleared};
};

}  // namespace omnisan::track
