/* Names for a program's memory in `omnisan mem`: scoped tags, and the blocks of pool allocators.
 *
 * For C and C++, with GCC or clang. There is nothing to link. In a process that is not tracked, each call is one test
 * of a null pointer. Names are copied, and compared by their text. */
#ifndef OMNISAN_TRACK_H
#define OMNISAN_TRACK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the tracker offers to the functions below. Later versions only add members. */
struct omnisan_tracker_v1 {
  unsigned (*tag_enter)(const char* name);
  void (*tag_leave)(unsigned outer);
  void (*pool_allocated)(const char* pool, const void* block, size_t size);
  void (*pool_freed)(const char* pool, const void* block);
  void (*pool_cleared)(const char* pool, const void* begin, size_t size);
};

/* Null unless the tracker is loaded. Read from the global offset table, because a compiler that builds a
 * position-dependent executable would have the linker settle it as null for good. */
static __inline__ const struct omnisan_tracker_v1* omnisan_tracker(void) {
  const struct omnisan_tracker_v1* tracker = NULL; /* NOLINT(modernize-use-nullptr) */
#if defined(__x86_64__) && defined(__linux__)
  __asm__(
      ".weak __omnisan_tracker_v1\n\t"
      "{movq __omnisan_tracker_v1@GOTPCREL(%%rip), %0|mov %0, QWORD PTR [rip + __omnisan_tracker_v1@GOTPCREL]}"
      : "=r"(tracker));
#endif
  return tracker;
}

/* What this thread allocates or maps counts under `name`, until omnisan_tag_leave is given the result. Tags nest. */
static __inline__ unsigned omnisan_tag_enter(const char* name) {
  return omnisan_tracker() ? omnisan_tracker()->tag_enter(name) : 0;
}

static __inline__ void omnisan_tag_leave(unsigned outer) {
  if (omnisan_tracker()) omnisan_tracker()->tag_leave(outer);
}

/* The pool named `pool` has handed out a block, */
static __inline__ void omnisan_pool_allocated(const char* pool, const void* block, size_t size) {
  if (omnisan_tracker()) omnisan_tracker()->pool_allocated(pool, block, size);
}

/* is about to take one back, */
static __inline__ void omnisan_pool_freed(const char* pool, const void* block) {
  if (omnisan_tracker()) omnisan_tracker()->pool_freed(pool, block);
}

/* or is about to take back all that start in a range. This costs time in the number of live pool blocks. */
static __inline__ void omnisan_pool_cleared(const char* pool, const void* begin, size_t size) {
  if (omnisan_tracker()) omnisan_tracker()->pool_cleared(pool, begin, size);
}

static __inline__ void omnisan_tag_leave_scope(const unsigned* outer) { omnisan_tag_leave(*outer); }

#define OMNISAN_TAG_JOIN(first, second) first##second
#define OMNISAN_TAG_VARIABLE(line) OMNISAN_TAG_JOIN(omnisan_outer_tag_, line)

/* Sets a tag until the enclosing block is left. */
#define OMNISAN_TAG_SCOPE(name)                                                                             \
  __attribute__((cleanup(omnisan_tag_leave_scope), unused)) const unsigned OMNISAN_TAG_VARIABLE(__LINE__) = \
      omnisan_tag_enter(name)

#ifdef __cplusplus
} /* extern "C" */

namespace omnisan {

/* Sets a tag for as long as it lives. */
class ScopedTag {
 public:
  explicit ScopedTag(const char* name) : outer_(omnisan_tag_enter(name)) {}
  ~ScopedTag() { omnisan_tag_leave(outer_); }
  ScopedTag(const ScopedTag&) = delete;
  ScopedTag& operator=(const ScopedTag&) = delete;

 private:
  unsigned outer_;
};

} /* namespace omnisan */
#endif

#endif
