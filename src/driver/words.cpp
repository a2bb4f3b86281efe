// Comma-separated lists, and the valid word that a misspelt one most likely means.
#include "driver/words.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace omnisan::driver {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  // row[n] is the distance from what has been read of `from` to the first n letters of `to`.
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t n = 1; n <= to.size(); ++n)
      diagonal = std::exchange(row[n], std::min({row[n] + 1, row[n - 1] + 1, diagonal + (letter != to[n - 1])}));
  }
  return row.back();
}

}  // namespace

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
