// Lists a directory without the C library.
#pragma once

#include <dirent.h>

#include "platform/linux/kernel.h"

namespace omnisan {

// Calls `visit` with the name of each entry, from the present position of the open `directory` on.
template <typename Visit>
void for_each_name_in(long directory, Visit visit) {
  alignas(dirent64) char buffer[2048];
  for (long size = 0; (size = kernel::getdents64(directory, buffer, sizeof buffer)) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer + at);
      visit(static_cast<const char*>(entry->d_name));
      at += entry->d_reclen;
    }
  }
}

}  // namespace omnisan
