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
#include "plugin/contracts/builtin/libc_strings.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc_streams.inc"
    },
    {
        "libc",
#include "plugin/contracts/builtin/libc_system.inc"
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
};

}  // namespace

std::span<const BuiltinContracts> builtin_contracts() { return kBuiltinContracts; }

}  // namespace omnisan
