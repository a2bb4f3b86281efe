#include "symbolize/elf/file_bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/system_call.h"
#include "symbolize/support/path.h"

namespace omnisan {
namespace {

class PageCopier final : public ByteSource {
 public:
  PageCopier(Range original, u8* copy, bool* copied) : original_(original), copy_(copy), copied_(copied) {}

  const u8* fetch(const u8* at, usize size) override {
    const usize offset = at - copy_;
    const usize end = round_up(offset + size, kPageSize) / kPageSize;
    for (usize page = offset / kPageSize; page < end; ++page) {
      if (copied_[page]) continue;
      const bool in_sequence = page >= 2 && copied_[page - 1] && copied_[page - 2];
      if (!(in_sequence && copy_pages(page, end + kReadAhead)) && !copy_pages(page, end)) return at;
    }
    return copy_ + std::min(end * kPageSize, original_.size());
  }

 private:
  static constexpr usize kReadAhead = 7;

  // Copies from page `first` up to `limit`, or to the first page that is there already.
  bool copy_pages(usize first, usize limit) {
    usize end = first;
    while (end < limit && end * kPageSize < original_.size() && !copied_[end]) ++end;
    const usize offset = first * kPageSize;
    const usize size = std::min(end * kPageSize, original_.size()) - offset;
    if (!try_read_memory(copy_ + offset, original_.begin + offset, size)) return false;
    std::fill(copied_ + first, copied_ + end, true);
    return true;
  }

  Range original_;
  u8* copy_;
  bool* copied_;
};

Reader map_file(Arena& arena, long descriptor) {
  struct stat status{};
  if (failed(kernel::fstat(descriptor, &status))) return {};
  const long address = kernel::mmap(0, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (failed(address)) return {};
  const Range mapping{static_cast<uptr>(address), static_cast<uptr>(address + status.st_size)};
  return arena.adopt(mapping) ? guarded_bytes(arena, mapping) : Reader();
}

}  // namespace

Reader guarded_bytes(Arena& arena, Range memory) {
  auto* copy = static_cast<u8*>(arena.allocate(memory.size()));
  auto* copied = static_cast<bool*>(arena.allocate(memory.size() / kPageSize + 1));
  auto* copier = arena.make<PageCopier>(memory, copy, copied);
  if (copy == nullptr || copied == nullptr || copier == nullptr) return {};
  return Reader({copy, memory.size()}, copier);
}

File open_file(Arena& arena, std::string_view path) {
  Path name;
  name << path;
  // A damaged name could lead to a pipe or a device, for which even opening may wait or have an effect.
  struct stat status{};
  if (failed(kernel::newfstatat(AT_FDCWD, name.c_str(), &status, 0)) || !S_ISREG(status.st_mode)) return {};
  const long descriptor = kernel::openat(AT_FDCWD, name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (failed(descriptor)) return {};
  const Reader bytes = map_file(arena, descriptor);

  name.clear();
  name << "/proc/self/fd/" << descriptor;
  char target[kLongestPath];
  const long length = kernel::readlinkat(AT_FDCWD, name.c_str(), target, sizeof target);
  kernel::close(descriptor);
  return {bytes, arena.copy(length > 0 ? std::string_view(target, length) : path)};
}

}  // namespace omnisan
