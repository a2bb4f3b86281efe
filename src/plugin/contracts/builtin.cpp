#include "plugin/contracts/builtin.h"

namespace omnisan {
namespace {

constexpr BuiltinContracts kBuiltinContracts[] = {
    {
        "runtime",
#include "plugin/contracts/builtin/runtime.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/common.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/strings.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/wide_strings.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/numbers.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/streams.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/descriptors.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/sockets.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/ioctl.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/files.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/databases.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/time.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/signals.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/processes.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/threads.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc/system_call_hooks.inc"
    },
    {
        "libstdc++",
#include "plugin/contracts/builtin/libstdcxx.inc"
    },
    {
        "zlib",
#include "plugin/contracts/builtin/zlib.inc"
    },
    {
        "openmp",
#include "plugin/contracts/builtin/openmp.inc"
    },
    {
        "tbb",
#include "plugin/contracts/builtin/tbb.inc"
    },
    {
        "glib",
#include "plugin/contracts/builtin/glib.inc"
    },
    {
        "libc++",
#include "plugin/contracts/builtin/libcxx.inc"
    },
    {
        "abseil",
#include "plugin/contracts/builtin/abseil.inc"
    },
    {
        "qt",
#include "plugin/contracts/builtin/qt.inc"
    },
};

}  // namespace

std::span<const BuiltinContracts> builtin_contracts() { return kBuiltinContracts; }

}  // namespace omnisan
