#include "report/text/address_format.h"

namespace omnisan {
namespace {

// `directive` returns false for a letter that it does not know, which is then printed as it stands.
void expand(Writer& out, std::string_view format, FunctionRef<bool(char)> directive) {
  for (usize at = 0; at < format.size(); ++at) {
    const bool is_directive = format[at] == '%' && at + 1 < format.size();
    if (is_directive) ++at;
    if (!is_directive || format[at] == '%') {
      out << format[at];
    } else if (!directive(format[at])) {
      out << '%' << format[at];
    }
  }
}

void write_source_place(Writer& out, const SourceFrame& frame) {
  out << frame.file;
  if (frame.line != 0) out << ':' << frame.line;
  if (frame.line != 0 && frame.column != 0) out << ':' << frame.column;
}

void write_module_place(Writer& out, const SourceFrame& frame) {
  if (frame.module.empty()) {
    out << "(<unknown module>)";
  } else {
    out << '(' << frame.module << '+' << Hex{frame.module_offset} << ')';
  }
}

}  // namespace

void format_frame(Writer& out, std::string_view format, unsigned number, uptr pc, const SourceFrame& frame) {
  expand(out, format == "DEFAULT" ? "    #%n %p %F %L" : format, [&](char letter) {
    switch (letter) {
      case 'n': out << number; break;
      case 'p': out << Hex{pc}; break;
      case 'm': out << frame.module; break;
      case 'o': out << Hex{frame.module_offset}; break;
      case 'f': out << frame.function; break;
      case 's': out << frame.file; break;
      case 'l': out << frame.line; break;
      case 'c': out << frame.column; break;
      case 'F': out << (frame.function.empty() ? "" : "in ") << frame.function; break;
      case 'S': write_source_place(out, frame); break;
      case 'M': write_module_place(out, frame); break;
      case 'L': (frame.file.empty() ? write_module_place : write_source_place)(out, frame); break;
      case 'b':
        for (const u8 byte : frame.build_id) out.put_digits(byte, 16, 2);
        break;
      default: return false;
    }
    return true;
  });
}

void format_global(Writer& out, std::string_view format, const GlobalVariable& global) {
  expand(out, format, [&](char letter) {
    switch (letter) {
      case 'g': out << global.name; break;
      case 's': out << global.file; break;
      case 'l': out << global.line; break;
      default: return false;
    }
    return true;
  });
}

}  // namespace omnisan
