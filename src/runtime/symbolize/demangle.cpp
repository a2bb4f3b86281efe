#include "symbolize/demangle.h"

#define HAVE_DECL_BASENAME 1  // or libiberty.h declares it differently from the C library
#include <libiberty/demangle.h>

#include <cstring>

// The demangler's one use of the C library's formatting is sprintf(buffer, "%d", number). The build points that call,
// in its plain or its fortified form, to these.
extern "C" int omnisan_demangler_sprintf(char* buffer, const char* /*format*/, int number) {
  omnisan::FixedText<16> digits;
  digits << number;
  std::memcpy(buffer, digits.c_str(), digits.view().size() + 1);
  return static_cast<int>(digits.view().size());
}

extern "C" int omnisan_demangler_sprintf_chk(char* buffer, int /*flag*/, size_t /*size*/, const char* format,
                                             int number) {
  return omnisan_demangler_sprintf(buffer, format, number);
}

namespace omnisan {
namespace {

// The demangler's tables are on the stack, and grow with the square of this.
constexpr usize kLongestName = 4096;

struct Output {
  Writer& text;
  void* escape[5];  // for __builtin_longjmp
};

void append(const char* part, usize size, void* opaque) {
  auto& [text, escape] = *static_cast<Output*>(opaque);
  const usize earlier_size = text.view().size();
  text << std::string_view(part, size);
  // A short name can stand for gigabytes. The demangler holds nothing but its stack, so it can simply be left.
  if (text.view().size() != earlier_size + size) __builtin_longjmp(escape, 1);
}

OMNISAN_NOINLINE bool run_demangler(const char* name, Writer& text) {
  Output output{text, {}};
  if (__builtin_setjmp(output.escape) != 0) return true;
  return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append, &output) != 0;
}

// Templates close with ">>", as LLVM's tools print them, where libiberty has "> >".
void respell(std::string_view text, Writer& out) {
  for (usize at = text.find("> >"); at != std::string_view::npos; at = text.find("> >")) {
    const std::string_view head(text.begin(), text.begin() + at + 1);
    out << head << (head.ends_with("operator>") ? " " : "");
    text.remove_prefix(at + 2);
  }
  out << text;
}

}  // namespace

bool demangle(std::string_view name, Writer& out) {
  out.clear();
  // After the name may come the optimizer's mark on a copy, as in ".cold", or a symbol version.
  const std::string_view stem(name.begin(), name.begin() + std::min(name.find_first_of(".@"), name.size()));
  if (!is_mangled(stem) || stem.size() > kLongestName) return false;
  name.remove_prefix(stem.size());

  FixedText<kLongestName> terminated;
  FixedText<kLongestDemangledName> text;
  if (!run_demangler((terminated << stem).c_str(), text)) return false;
  respell(text.view(), out);
  if (name.starts_with('.')) out << " (" << name << ')';
  return true;
}

}  // namespace omnisan
