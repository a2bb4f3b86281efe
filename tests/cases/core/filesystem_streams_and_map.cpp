// expect: clean
// flags: -std=c++17
// Paths, string streams and map nodes are filled in by code inside the prebuilt
// C++ library and then read by inline code in the program.
#include <filesystem>
#include <map>
#include <sstream>
#include <string>

int main() {
  namespace fs = std::filesystem;
  fs::path tidy = fs::path("music/./old/../new/song.ogg").lexically_normal();
  std::map<std::string, int> depth;
  int level = 0;
  for (const fs::path& part : tidy) depth[part.string()] = level++;

  std::stringstream text;
  for (const auto& [name, at] : depth) text << name << ' ' << at << '\n';

  std::string word;
  int number, total = 0;
  while (text >> word >> number) total += number;

  std::error_code problem;
  bool is_dir = fs::is_directory(fs::current_path(), problem);
  return total == 3 && tidy.extension() == ".ogg" && is_dir && !problem ? 0 : 1;
}
