// Names for the addresses of this process.
//
// Everything here is safe in a signal handler and from any thread, from the very first call: it calls no malloc,
// waits for no lock that an interrupted thread may hold, leaves errno alone and uses a bounded stack.
#pragma once

#include <span>
#include <string_view>

#include "base/function_ref.h"
#include "base/text.h"

namespace omnisan {

// The views hold only during the call that receives the frame. What is not known is empty or zero; a file may
// be known without a line. A zero byte follows each text that is not empty.
struct SourceFrame {
  std::string_view function;  // demangled, with its parameters
  std::string_view file;
  u32 line = 0;
  u32 column = 0;
  bool inlined = false;  // into the next frame
  std::string_view module;
  uptr module_offset = 0;
  std::span<const u8> build_id;
};

// Calls `visit` at least once: for the innermost inlined function at `pc` first, and last for the function that
// holds the code. For a return address, pass the address before it.
void symbolize_code(uptr pc, FunctionRef<void(const SourceFrame&)> visit);

struct GlobalVariable {
  std::string_view name;  // demangled
  Range range;
  std::string_view file;
  u32 line = 0;
  std::string_view module;
};

// Calls `visit` and returns true if a global variable lies at `address`.
bool symbolize_data(uptr address, FunctionRef<void(const GlobalVariable&)> visit);

// A byte of an object, or near one.
struct PartQuestion {
  enum class Storage : u8 {
    kGlobal,         // `place` is its start
    kLocal,          // `place` is any address in the module that declares it, as `name` at `line`
    kFromNew,        // `place` is the call of operator new, by a `new` or by std::allocator
    kFromAllocator,  // `place` is a call further out, which may be within std::allocator
  };

  Storage storage;
  uptr place;
  std::string_view name;
  u32 line = 0;
  usize size = 0;
  i64 offset = 0;
  std::span<const uptr> nearby_code;  // return addresses, whose debug information is searched first
};

// Writes the part of the object that holds the byte, if the debug information has its type: for a variable what follows
// its name, as in "[3].name", and for a heap block all of "Order::cents". Returns the byte's offset within that part.
u64 name_part(const PartQuestion& question, Writer& out);

// Notes the modules that are loaded now. Called before one is unloaded, it keeps that one's addresses named until
// another module takes them.
void remember_modules();

// The return addresses on this thread's stack, innermost first, starting with the one into the caller, by the
// modules' unwind tables. It passes frames without a frame pointer and signal frames; for an instruction that a
// signal interrupted it gives the address plus one. Returns how many it wrote.
usize unwind_stack(std::span<uptr> frames);

// The same for the code that a signal interrupted. `context` is the handler's ucontext_t.
usize unwind_stack_from(const void* context, std::span<uptr> frames);

}  // namespace omnisan
