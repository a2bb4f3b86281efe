#include "track/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/system_call.h"
#include "track/directory.h"

namespace omnisan::track {
namespace {

// Visits the offsets and sizes of the parts that hold something.
template <typename Visit>
void for_each_used_part(File& file, Visit visit) {
  visit(0, sizeof file.header);
  for_each_table(file, [&](auto& table) {
    visit(address_of(&table) - address_of(&file), address_of(table.items + table.size) - address_of(&table));
  });
}

// A file beyond the limit would raise SIGXFSZ.
bool within_file_size_limit(usize size) {
  rlimit limit{};
  return failed(kernel::getrlimit(RLIMIT_FSIZE, &limit)) || size <= limit.rlim_cur;
}

bool write_contents(long descriptor, File& contents, usize size) {
  bool written = !failed(kernel::ftruncate(descriptor, size));
  for_each_used_part(contents, [&](usize offset, usize length) {
    const long result = kernel::pwrite64(descriptor, address_of(&contents) + offset, length, offset);
    written &= result == static_cast<long>(length);
  });
  return written;
}

void read_command(Header& header) {
  FixedText<sizeof header.command> command;
  read_file("/proc/self/cmdline", command);
  set_text(header.command, command.view());
  const usize size = std::min(command.view().size(), sizeof header.command);
  if (size > 0) std::replace(header.command, header.command + size - 1, '\0', ' ');
}

u64 nanoseconds_on(clockid_t clock) {
  timespec now{};
  kernel::clock_gettime(clock, &now);
  return now.tv_sec * u64{1'000'000'000} + now.tv_nsec;
}

}  // namespace

bool SharedFile::give_up(std::string_view subject, std::string_view problem) {
  FixedText<1280> line;
  line << "==" << process_id() << "==OmniSanitizer: this process's memory is not tracked: " << subject << ' ' << problem
       << '\n';
  write_all(2, line.view());
  return false;
}

bool SharedFile::create(Mode mode) {
  size_ = file_size(mode);
  copy_ = static_cast<File*>(try_map_pages(size_));
  if (copy_ != nullptr) {
    Header& header = copy_->header;
    header.magic = kMagic;
    header.version = kFormatVersion;
    header.mode = mode;
    header.began_unix_ns = nanoseconds_on(CLOCK_REALTIME);
    header.began_clock_ms = nanoseconds_on(CLOCK_MONOTONIC_COARSE) / 1'000'000;
    read_command(header);
  }
  return adopt_copy();
}

void SharedFile::copy_before_fork() {
  copy_ = static_cast<File*>(try_map_pages(size_));
  if (copy_ == nullptr) return;
  for_each_used_part(*file_, [this](usize offset, usize length) {
    std::memcpy(pointer_to(address_of(copy_) + offset), pointer_to(address_of(file_) + offset), length);
  });
}

void SharedFile::drop_copy() {
  if (copy_ != nullptr) unmap_pages(std::exchange(copy_, nullptr), size_);
}

bool SharedFile::adopt_copy() {
  if (copy_ == nullptr) return give_up("the address space", "has no room for the tracker");
  const bool published = publish(*copy_);
  drop_copy();
  return published;
}

bool SharedFile::publish(File& contents) {
  Path path;
  write_directory(path);
  if (const char* problem = prepare_directory()) return give_up(path.view(), problem);
  if (!within_file_size_limit(size_)) return give_up("the limit on file sizes (ulimit -f)", "is too low");
  prune_directory();

  contents.header.pid = process_id();
  contents.header.exited = 0;
  contents.header.start_ticks = start_ticks_of(process_id());

  // Written without a name, so that a reader never meets half a file and a crash leaves none behind.
  const long descriptor = kernel::open(path.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  if (failed(descriptor)) return give_up(path.view(), "does not take a new file");
  long address = -ENOSPC;
  if (write_contents(descriptor, contents, size_)) {
    const int flags = MAP_SHARED | (file_ != nullptr ? MAP_FIXED : 0);
    address = kernel::mmap(file_, size_, PROT_READ | PROT_WRITE, flags, descriptor, 0);
  }
  FixedText<48> unnamed;
  unnamed << "/proc/self/fd/" << descriptor;
  path.clear();
  write_file_path(path, process_id());
  kernel::unlink(path.c_str());  // of the program before exec, or of an earlier process with this id
  const bool named =
      !failed(address) && !failed(kernel::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW));
  kernel::close(descriptor);
  if (!named) return give_up(path.view(), "cannot be written");
  file_ = pointer_to<File>(address);
  advise(range(), MADV_DONTDUMP);
  advise(range(), MADV_RANDOM);
  return true;
}

bool SharedFile::allocate_pages(Range pages) {
  if (pages.empty()) return true;
  const long result = kernel::madvise(pages.begin, pages.size(), MADV_POPULATE_WRITE);
  return result == 0 || result == -EINVAL;  // Linux before 5.14 cannot be asked
}

}  // namespace omnisan::track
