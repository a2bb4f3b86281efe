// Comma-separated lists, and the valid word that a misspelt one most likely means.
#include "tools/driver/words.h"

#include <algorithm>

#include "runtime/base/spelling.h"

namespace omnisan::driver {

std::vector<std::string_view> split_at_commas(std::string_view list) {
  std::vector<std::string_view> words;
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(','));
    if (!word.empty()) words.push_back(word);
    list.remove_prefix(std::min(word.size() + 1, list.size()));
  }
  return words;
}

std::string join_with_commas(const std::vector<std::string>& words) {
  std::string list;
  for (const std::string& word : words) list.append(list.empty() ? "" : ",").append(word);
  return list;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
  return *std::ranges::min_element(candidates, {}, [&](std::string_view other) { return edit_distance(word, other); });
}

}  // namespace omnisan::driver
