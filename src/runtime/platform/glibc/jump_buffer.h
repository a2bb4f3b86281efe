// glibc's jmp_buf on x86-64.
#pragma once

#include <bit>
#include <csetjmp>

#include "platform/compiler.h"

namespace omnisan::glibc {

// The stack pointer that a long jump restores. It is stored mixed with a secret of the process.
inline uptr stack_pointer_in(const __jmp_buf_tag& buffer) {
  uptr secret = 0;
  asm("movq %%fs:0x30, %0" : "=r"(secret));
  return std::rotr(static_cast<uptr>(buffer.__jmpbuf[6]), 17) ^ secret;
}

}  // namespace omnisan::glibc
