#include "report/names.h"

#include <algorithm>

namespace omnisan {
namespace {

constexpr usize kLongestArguments = 40;
constexpr unsigned kDeepestNesting = 3;

constexpr std::string_view kInlineNamespaces[] = {"__cxx11::", "__1::"};
constexpr std::string_view kDefaultArguments[] = {"allocator<", "char_traits<", "default_delete<",
                                                  "equal_to<",  "hash<",        "less<"};

bool is_name_letter(char letter) {
  const char lower = static_cast<char>(letter | 0x20);
  return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' ||
         letter == '~' || static_cast<u8>(letter) >= 0x80;
}

std::string_view take(std::string_view& text, usize count) {
  const std::string_view taken(text.begin(), std::min(count, text.size()));
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view take_word(std::string_view& text) {
  return take(text, std::ranges::find_if_not(text, is_name_letter) - text.begin());
}

bool skip(std::string_view& text, std::string_view prefix) {
  return text.starts_with(prefix) && !take(text, prefix.size()).empty();
}

void skip_inline_namespace(std::string_view& text) {
  for (const std::string_view name : kInlineNamespaces) skip(text, name);
}

// The position of the first of `wanted` that no bracket encloses.
usize find_outside_brackets(std::string_view text, std::string_view wanted) {
  int depth = 0;
  for (usize at = 0; at < text.size(); ++at) {
    if (depth == 0 && wanted.find(text[at]) != kNowhere) return at;
    if (std::string_view("<([{").find(text[at]) != kNowhere) ++depth;
    if (std::string_view(">)]}").find(text[at]) != kNowhere) --depth;
  }
  return kNowhere;
}

bool is_default_argument(std::string_view argument) {
  if (!skip(argument, "std::")) return false;
  skip_inline_namespace(argument);
  return std::ranges::any_of(kDefaultArguments, [&](std::string_view name) { return argument.starts_with(name); });
}

std::string_view without_default_arguments(std::string_view arguments) {
  for (std::string_view rest = arguments;;) {
    const usize comma = find_outside_brackets(rest, ",");
    if (comma == kNowhere) return trim(arguments);
    rest.remove_prefix(comma + 1);
    if (is_default_argument(trim(rest))) return trim(take(arguments, arguments.size() - rest.size() - 1));
  }
}

void fold(Writer& out, std::string_view name, unsigned nesting);

void fold_template(Writer& out, std::string_view word, std::string_view arguments, unsigned nesting) {
  FixedText<kLongestArguments + 1> folded;
  if (nesting < kDeepestNesting) fold(folded, without_default_arguments(arguments), nesting + 1);
  if (folded.view() == "char" && skip(word, "basic_")) {
    out << word;
  } else {
    const bool fits = nesting < kDeepestNesting && folded.view().size() <= kLongestArguments;
    out << word << '<' << (fits ? folded.view() : "...") << '>';
  }
}

void fold(Writer& out, std::string_view name, unsigned nesting) {
  bool in_library = false;
  while (!name.empty()) {
    const std::string_view word = take_word(name);
    in_library |= (word == "std" || word == "__gnu_cxx") && name.starts_with("::");
    std::string_view inside = name;
    const bool is_template = in_library && !word.empty() && word != "operator" && skip(inside, "<");
    if (const usize end = is_template ? find_outside_brackets(inside, ">") : kNowhere; end != kNowhere) {
      fold_template(out, word, take(inside, end), nesting);
      name.remove_prefix(end + 2);
    } else {
      out << word;
    }
    if (skip(name, "::")) {
      out << "::";
      if (in_library) skip_inline_namespace(name);
    } else {
      out << take(name, 1);
      in_library = false;
    }
  }
}

}  // namespace

Writer& operator<<(Writer& out, Folded folded) {
  fold(out, folded.name, 0);
  return out;
}

Writer& operator<<(Writer& out, Brief brief) {
  Text name;
  int depth = 0;
  char previous = 0;
  for (std::string_view rest = brief.function; !rest.empty(); previous = take(rest, 1)[0]) {
    if (depth == 0) skip(rest, "(anonymous namespace)::");
    while (rest.starts_with("[abi:")) take_until(rest, "]");
    if (rest.empty()) break;
    if (depth == 0 && (name.view().empty() || previous == ':') && rest.starts_with("operator")) {
      // Its symbols may be brackets that do not pair up.
      name << (rest.starts_with("operator()") ? "operator()" : take(rest, rest.find('(', sizeof "operator")));
      break;
    }
    if (rest[0] == '<' || rest[0] == '(') {
      ++depth;
    } else if (rest[0] == '>' || rest[0] == ')') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0 && rest[0] == ' ') {
      if (previous == ')' && rest.find("::") == kNowhere) break;  // a qualifier
      if (!rest.starts_with(" const::")) name.clear();            // the return type
    } else if (depth == 0) {
      name << rest[0];
    }
  }
  return out << name.view();
}

Writer& operator<<(Writer& out, Printable printable) {
  for (const char letter : printable.text)
    out << (letter == '\t' ? ' ' : static_cast<u8>(letter) < ' ' || letter == 0x7f ? '?' : letter);
  return out;
}

std::string_view bare_name(std::string_view function) {
  std::string_view name;
  while (!function.empty()) {
    const std::string_view word = take_word(function);
    if (word == "operator") {
      // Its symbols may be brackets that do not pair up. Only a lambda or local class of its own can follow it.
      name = word;
      skip(function, "()");
      take(function, function.find('('));
    } else if (!word.empty() && word != "const" && word != "volatile") {
      name = word;
    }
    const std::string_view mark = take(function, 1);
    if (mark == ".") break;  // a suffix of the optimizer's
    if (mark == "<" || mark == "(" || mark == "[" || mark == "{") {
      const usize end = find_outside_brackets(function, ">)]}");
      take(function, end == kNowhere ? end : end + 1);
    }
  }
  return name;
}

}  // namespace omnisan
