#include "base/system_call.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>

namespace omnisan {
namespace {

// The kernel checks the source of a write, so a pipe serves where a sandbox forbids process_vm_readv.
bool read_through_pipe(u8* to, uptr from, usize size) {
  int ends[2];
  if (failed(kernel::pipe2(ends, O_CLOEXEC))) return false;
  usize done = 0;
  while (done < size) {
    const long part = static_cast<long>(std::min(size - done, kPageSize));
    if (kernel::write(ends[1], from + done, part) != part) break;
    if (kernel::read(ends[0], to + done, part) != part) break;
    done += part;
  }
  for (const int end : ends) kernel::close(end);
  return done == size;
}

}  // namespace

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const long written = kernel::write(descriptor, text.data(), text.size());
    if (written == -EAGAIN) {
      pollfd writable{descriptor, POLLOUT, 0};
      kernel::poll(&writable, 1, -1);
    } else if (written > 0) {
      text.remove_prefix(written);
    } else if (written != -EINTR) {
      return false;
    }
  }
  return true;
}

bool try_read_memory(void* to, uptr from, usize size) {
  const iovec local{to, size};
  const iovec remote{pointer_to(from), size};
  const long copied = kernel::process_vm_readv(kernel_thread_id(), &local, 1, &remote, 1, 0);
  if (copied == -ENOSYS || copied == -EPERM) return read_through_pipe(static_cast<u8*>(to), from, size);
  return copied == static_cast<long>(size);
}

}  // namespace omnisan
