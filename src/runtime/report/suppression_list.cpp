#include "report/suppression_list.h"

#include <algorithm>

#include "base/spelling.h"
#include "report/names.h"

namespace omnisan {
namespace {

template <typename... Kinds>
constexpr u64 set_of(Kinds... kinds) {
  return ((u64{1} << static_cast<unsigned>(kinds)) | ...);
}

constexpr u64 kEveryKind = ~u64{0};
constexpr u64 kLockKinds = set_of(Kind::kLockOrderInversion, Kind::kDeadlock);
constexpr u64 kThreadKinds = kLockKinds | set_of(Kind::kDataRace, Kind::kMutexMisuse);
constexpr u64 kAddressKinds = set_of(Kind::kHeapOverflow, Kind::kUseAfterFree, Kind::kOverlappingCopy,
                                     Kind::kStackBufferOverflow, Kind::kUseAfterScope, Kind::kUseAfterReturn,
                                     Kind::kGlobalOverflow, Kind::kUseAfterPoison, Kind::kContainerOverflow);

struct Type {
  std::string_view name;
  u64 kinds;
  Scope scope = Scope::kAnywhere;
};

constexpr Type undefined_behavior(std::string_view name) {
  return {name, set_of(Kind::kUndefinedBehavior), Scope::kFailedCheck};
}

// Of two with one name, the first counts.
constexpr Type kTypes[] = {{"any", kEveryKind},
                           {"fingerprint", kEveryKind, Scope::kFingerprint},
                           {"uninit", set_of(Kind::kUninitialized)},
                           // TSan's.
                           {"race", set_of(Kind::kDataRace), Scope::kRace},
                           {"race_top", set_of(Kind::kDataRace), Scope::kTopFrame},
                           {"mutex", set_of(Kind::kMutexMisuse)},
                           {"deadlock", kLockKinds},
                           {"called_from_lib", kThreadKinds, Scope::kCallingModule},
                           {"thread", set_of(Kind::kThreadLeak)},
                           {"signal", set_of(Kind::kSignalUnsafeCall, Kind::kSignalSpoilsErrno)},
                           // ASan's and LSan's.
                           {"interceptor_name", kAddressKinds, Scope::kLibraryFunction},
                           {"interceptor_via_fun", kAddressKinds, Scope::kViaFunction},
                           {"interceptor_via_lib", kAddressKinds, Scope::kViaModule},
                           {"odr_violation", set_of(Kind::kOdrViolation), Scope::kVariable},
                           {"leak", set_of(Kind::kLeak)},
                           // UBSan's.
                           undefined_behavior("undefined"),
                           undefined_behavior("alignment"),
                           undefined_behavior("bool"),
                           undefined_behavior("bounds"),
                           undefined_behavior("enum"),
                           undefined_behavior("float-cast-overflow"),
                           undefined_behavior("float-divide-by-zero"),
                           undefined_behavior("function"),
                           undefined_behavior("implicit-bitfield-conversion"),
                           undefined_behavior("implicit-integer-sign-change"),
                           undefined_behavior("implicit-signed-integer-truncation"),
                           undefined_behavior("implicit-unsigned-integer-truncation"),
                           undefined_behavior("integer-divide-by-zero"),
                           undefined_behavior("invalid-builtin-use"),
                           undefined_behavior("nonnull-attribute"),
                           undefined_behavior("null"),
                           undefined_behavior("nullability-arg"),
                           undefined_behavior("nullability-assign"),
                           undefined_behavior("nullability-return"),
                           undefined_behavior("object-size"),
                           undefined_behavior("pointer-overflow"),
                           undefined_behavior("return"),
                           undefined_behavior("returns-nonnull-attribute"),
                           undefined_behavior("shift-base"),
                           undefined_behavior("shift-exponent"),
                           undefined_behavior("signed-integer-overflow"),
                           undefined_behavior("unreachable"),
                           undefined_behavior("unsigned-integer-overflow"),
                           undefined_behavior("vla-bound"),
                           undefined_behavior("vptr"),
                           {"vptr_check", set_of(Kind::kUndefinedBehavior), Scope::kDynamicType},
#define KIND(constant, name) {name, set_of(Kind::constant)},
                           OMNISAN_KINDS(KIND)
#undef KIND
};

// Also removes what editors and web pages leave behind: byte order marks, no-break and zero-width spaces.
std::string_view trim_all(std::string_view text) {
  constexpr std::string_view kInvisible[] = {"\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b", "\x1a"};
  for (usize size = kNowhere; size != text.size();) {
    size = text.size();
    text = trim(text);
    for (const std::string_view mark : kInvisible) {
      if (text.starts_with(mark)) text.remove_prefix(mark.size());
      if (text.ends_with(mark)) text.remove_suffix(mark.size());
    }
  }
  return text;
}

std::string_view take_line(std::string_view& text) {
  const usize end = text.find_first_of("\r\n");
  const bool has_two_marks = end != kNowhere && end + 1 < text.size() && text[end] == '\r' && text[end + 1] == '\n';
  const std::string_view line = take_until(text, "\r\n");
  if (has_two_marks) text.remove_prefix(1);
  return line;
}

// A '#' within a word belongs to it, as in "{lambda()#1}".
std::string_view without_comment(std::string_view line) {
  if (line.starts_with('#')) return {};
  return {line.begin(), std::min({line.size(), line.find(" #"), line.find("\t#")})};
}

bool is_fingerprint(std::string_view text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == kNowhere;
}

}  // namespace

void parse_suppressions(std::string_view text, std::string_view file, Vector<Suppression>& entries, Writer& problems) {
  if (text.find('\0') != kNowhere) {
    problems << file << ":1: this is UTF-16 or no text at all; save the file as UTF-8\n";
    return;
  }
  file = keep_string(file);
  for (u32 number = 1; !text.empty(); ++number) {
    const std::string_view line = without_comment(trim_all(take_line(text)));
    if (line.empty()) continue;
    std::string_view rest = line;
    const std::string_view name = trim_all(take_until(rest, ":"));
    const std::string_view pattern = trim_all(rest);
    const Type& type =
        *std::ranges::min_element(kTypes, {}, [name](const Type& known) { return edit_distance(name, known.name); });

    const auto complain = [&]() -> Writer& { return problems << file << ':' << number << ": "; };
    if (line.find(':') == kNowhere) {
      complain() << "'" << Printable{line} << "' has no colon; an entry is TYPE:PATTERN\n";
    } else if (type.name != name) {
      complain() << "unknown type '" << Printable{name} << "'; the nearest is '" << type.name << "'\n";
    } else if (pattern.empty()) {
      complain() << "the pattern is empty; write '" << name << ":*' to match everything\n";
    } else if (type.scope == Scope::kFingerprint && !is_fingerprint(pattern)) {
      complain() << "'" << Printable{pattern} << "' is no fingerprint, which is 16 of 0-9 and a-f\n";
    } else {
      entries.push_back({type.name, keep_string(pattern), file, number, type.kinds, type.scope});
    }
  }
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  if (text.empty()) return false;
  bool at_start = pattern.starts_with('^');
  if (at_start) pattern.remove_prefix(1);
  const bool at_end = pattern.ends_with('$');
  if (at_end) pattern.remove_suffix(1);
  for (;; at_start = false) {
    const bool is_last = pattern.find('*') == kNowhere;
    const std::string_view part = take_until(pattern, "*");
    if (is_last && at_end) return at_start ? text == part : text.ends_with(part);
    const usize position = text.find(part);
    if (position == kNowhere || (at_start && position != 0)) return false;
    if (is_last) return true;
    text.remove_prefix(position + part.size());
  }
}

}  // namespace omnisan
