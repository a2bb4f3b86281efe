#include "entry/libc/stream_transfers.h"

#include <cstdio>

#include "entry/in_runtime.h"
#include "platform/glibc/streams.h"
#include "sync/descriptors.h"

namespace omnisan {
namespace {

long send_for_stream(FILE* stream, const void* from, long size) {
  // As foreign code, since the stream's lock orders its uses unseen.
  const Caller caller{OMNISAN_RETURN_ADDRESS(), 0, false};
  if (tracking_races()) in_runtime([&](Thread& thread) { note_sending(thread, caller, glibc::descriptor_of(stream)); });
  return _IO_file_write(stream, from, size);
}

long receive_for_stream(FILE* stream, void* to, long size) {
  const long result = _IO_file_read(stream, to, size);
  if (result >= 0 && tracking_races()) {
    in_runtime([&](Thread& thread) { note_received(thread, glibc::descriptor_of(stream)); });
  }
  return result;
}

}  // namespace

void watch_stream_transfers(std::span<const LinkedModule> modules) {
  for (const std::span<uptr> table : glibc::stream_tables()) {
    for (const LinkedModule& module : modules) {
      if (!module.contains(address_of(table.data()))) continue;
      for (uptr& function : table) {
        if (function == address_of(&_IO_file_write)) module.store(&function, address_of(&send_for_stream));
        if (function == address_of(&_IO_file_read)) module.store(&function, address_of(&receive_for_stream));
      }
    }
  }
}

}  // namespace omnisan
