// Reads and writes response files (@FILE) by clang's rules for Linux.
#include "tools/driver/response_file.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace omnisan::driver {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kSpaces = " \t\r\n";

bool is_space(char letter) { return kSpaces.find(letter) != std::string_view::npos; }
bool is_quote(char letter) { return letter == '"' || letter == '\''; }

// Nested names are relative to the working folder too, so a cycle must repeat one of `open_files` to the letter.
void expand_into(std::vector<std::string>& result, std::span<const std::string> arguments,
                 std::vector<std::string>& open_files) {
  for (const std::string& argument : arguments) {
    std::ifstream file;
    if (argument.starts_with('@')) file.open(argument.substr(1));
    if (file.is_open()) file.peek();  // a folder opens, and fails only now
    if (!file.is_open() || file.bad()) {
      result.push_back(argument);
      continue;
    }
    if (std::ranges::count(open_files, argument) != 0)
      throw std::runtime_error("the response file '" + argument.substr(1) + "' includes itself");
    std::ostringstream text;
    text << file.rdbuf();
    open_files.push_back(argument);
    expand_into(result, parse_response_file(text.str()), open_files);
    open_files.pop_back();
  }
}

}  // namespace

std::vector<std::string> parse_response_file(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> arguments;
  std::string argument;
  char open_quote = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (letter == '\\' && index + 1 < text.size()) {
      argument += text[++index];
    } else if (is_quote(letter) && (open_quote == 0 || open_quote == letter)) {
      open_quote = open_quote == 0 ? letter : 0;
    } else if (open_quote != 0 || !is_space(letter)) {
      argument += letter;
    } else if (!argument.empty()) {
      arguments.push_back(std::exchange(argument, {}));
    }
  }
  if (!argument.empty()) arguments.push_back(argument);
  return arguments;
}

std::string format_response_file(std::span<const std::string> arguments) {
  std::string text;
  for (const std::string& argument : arguments) {
    for (const char letter : argument) {
      if (letter == '\\' || is_quote(letter) || is_space(letter)) text += '\\';
      text += letter;
    }
    text += '\n';
  }
  return text;
}

std::vector<std::string> expand_response_files(std::span<const std::string> arguments) {
  std::vector<std::string> result;
  std::vector<std::string> open_files;
  expand_into(result, arguments, open_files);
  return result;
}

}  // namespace omnisan::driver
