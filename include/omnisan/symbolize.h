/* omnisan's symbolizer and unwinder, for a program's own crash handler. Link with -lomnisan-symbolize.
 *
 * Every function may be called from any thread and from a signal handler, with no call beforehand. None calls
 * malloc, waits for a lock or changes errno, and none needs more than 4 KiB of the caller's stack. */
#ifndef OMNISAN_SYMBOLIZE_H
#define OMNISAN_SYMBOLIZE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Pointers hold only during the call that receives them. What is not known is "" or zero. */
struct omnisan_frame {
  const char* function; /* demangled, with its parameters */
  const char* file;
  unsigned line;
  unsigned column;
  int inlined; /* into the next frame */
  const char* module;
  uintptr_t module_offset;
  const unsigned char* build_id;
  size_t build_id_size;
};

struct omnisan_variable {
  const char* name;
  uintptr_t address;
  size_t size;
  const char* file;
  unsigned line;
  const char* module;
};

/* Writes up to `capacity` return addresses, innermost first, and returns how many. `context` is the third argument
 * of an SA_SIGINFO handler, for the stack that the signal interrupted, or NULL for the caller's own. An interrupted
 * instruction is given as its address plus one, so that every address can be looked up at one less. */
size_t omnisan_unwind(const void* context, uintptr_t* addresses, size_t capacity);

/* Calls `visit` at least once: for the innermost inlined function at `pc` first, and last for the function that
 * holds the code. For a return address, pass the address before it. */
void omnisan_symbolize_code(uintptr_t pc, void (*visit)(const struct omnisan_frame* frame, void* data), void* data);

/* Calls `visit` and returns 1 if a global variable lies at `address`. Returns 0 otherwise. */
int omnisan_symbolize_data(uintptr_t address, void (*visit)(const struct omnisan_variable* variable, void* data),
                           void* data);

/* Called before dlclose, keeps the library's addresses named until another one takes them. */
void omnisan_remember_modules(void);

#ifdef __cplusplus
}
#endif

#endif
