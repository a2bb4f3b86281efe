// The thread-local arrays in which instrumented functions pass each other the shadow of their arguments.
#pragma once

#include "abi/thread_block.h"

// Named by LLVM's MemorySanitizer pass.
#define OMNISAN_SHADOW_ARRAY extern "C" __attribute__((visibility("default"))) constinit thread_local
OMNISAN_SHADOW_ARRAY omnisan::u64 __msan_param_tls[omnisan::kArgumentShadowSize / 8];
OMNISAN_SHADOW_ARRAY omnisan::u32 __msan_param_origin_tls[omnisan::kArgumentShadowSize / 4];
OMNISAN_SHADOW_ARRAY omnisan::u64 __msan_retval_tls[omnisan::kArgumentShadowSize / 8];
OMNISAN_SHADOW_ARRAY omnisan::u32 __msan_retval_origin_tls;
