// The formats of __sanitizer_symbolize_pc and __sanitizer_symbolize_global, whose directives are LLVM's.
#pragma once

#include "base/text.h"
#include "symbolize/symbolize.h"

namespace omnisan {

void format_frame(Writer& out, std::string_view format, unsigned number, uptr pc, const SourceFrame& frame);

void format_global(Writer& out, std::string_view format, const GlobalVariable& global);

}  // namespace omnisan
