// Reads and writes response files (@FILE) by clang's rules for Linux.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace omnisan::driver {

// White space separates arguments, either kind of quote groups, and a backslash escapes even inside quotes.
std::vector<std::string> parse_response_file(std::string_view text);

// The inverse of parse_response_file, for arguments that are not empty.
std::string format_response_file(std::span<const std::string> arguments);

// Replaces each @FILE by its arguments, to any depth. If there is no such file, the argument stays for clang to
// complain about. Throws std::runtime_error if a file includes itself.
std::vector<std::string> expand_response_files(std::span<const std::string> arguments);

}  // namespace omnisan::driver
