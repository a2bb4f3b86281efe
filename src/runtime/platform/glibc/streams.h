// The parts of glibc's streams that it keeps public for programs of long ago.
#pragma once

#include <array>
#include <cstdio>
#include <span>

#include "platform/compiler.h"

extern "C" {
// The virtual functions of a stream on a descriptor, narrow and wide.
extern __attribute__((visibility("default"))) omnisan::uptr _IO_file_jumps[21], _IO_wfile_jumps[21];

// The two of those that make the system calls.
__attribute__((visibility("default"))) long _IO_file_write(FILE* stream, const void* from, long size);
__attribute__((visibility("default"))) long _IO_file_read(FILE* stream, void* to, long size);

// The recursive lock of the list of all streams.
__attribute__((visibility("default"))) void _IO_list_lock();
__attribute__((visibility("default"))) void _IO_list_unlock();
__attribute__((visibility("default"))) void _IO_list_resetlock();
}

namespace omnisan::glibc {

inline std::array<std::span<uptr>, 2> stream_tables() { return {_IO_file_jumps, _IO_wfile_jumps}; }

inline int descriptor_of(const FILE* stream) { return stream->_fileno; }

}  // namespace omnisan::glibc
