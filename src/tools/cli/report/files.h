// Whole files in and out. The path "-" means standard input or output. Both throw std::runtime_error.
#pragma once

#include <string>

namespace omnisan::findings {

inline constexpr char kStandardStream[] = "-";

std::string read_text(const std::string& path);

// Replaces the file whole, or leaves it as it was.
void write_file(const std::string& path, const std::string& text);

}  // namespace omnisan::findings
