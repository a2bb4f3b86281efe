#include "explore/journal.h"

#include <atomic>

#include "base/log.h"

namespace omnisan::explore {
namespace {

constinit const char* journal_path = nullptr;
constinit std::atomic<u32> marks_told{0};

}  // namespace

void start_journal(std::string_view path) {
  if (!path.empty()) journal_path = keep_string(path);
}

void tell(Mark mark, const schedule::Hold& hold) {
  if (journal_path == nullptr) return;
  FixedText<2304> line;
  line << static_cast<u32>(mark);
  if (!hold.at.empty()) line << ' ' << hold;
  append_to_file(journal_path, (line << '\n').view());
}

void tell_once(Mark mark) {
  const u32 bit = 1U << static_cast<u32>(mark);
  if ((marks_told.load(std::memory_order_relaxed) & bit) == 0 && (marks_told.fetch_or(bit) & bit) == 0) tell(mark, {});
}

}  // namespace omnisan::explore
