// The libraries that have built-in contracts in the plugin, or a model in the runtime, or both.
#pragma once

#include <string_view>

// ROW(identifier, the name that users write)
#define OMNISAN_KNOWN_LIBRARIES(ROW) \
  ROW(abseil, "abseil")              \
  ROW(glib, "glib")                  \
  ROW(jemalloc, "jemalloc")          \
  ROW(libc, "libc")                  \
  ROW(libcxx, "libc++")              \
  ROW(libgomp, "libgomp")            \
  ROW(libstdcxx, "libstdc++")        \
  ROW(mimalloc, "mimalloc")          \
  ROW(openmp, "openmp")              \
  ROW(qt, "qt")                      \
  ROW(tbb, "tbb")                    \
  ROW(tcmalloc, "tcmalloc")          \
  ROW(zlib, "zlib")

// The symbol by which a program tells the runtime to leave a library's model off.
#define OMNISAN_WITHOUT_MODEL(identifier) __omnisan_without_model_of_##identifier

namespace omnisan {

#define ROW(identifier, name) name,
inline constexpr std::string_view kKnownLibraries[] = {OMNISAN_KNOWN_LIBRARIES(ROW)};
#undef ROW

// In the same order.
#define ROW(identifier, name) ("__omnisan_without_model_of_" #identifier),
inline constexpr std::string_view kWithoutModelSymbols[] = {OMNISAN_KNOWN_LIBRARIES(ROW)};
#undef ROW

}  // namespace omnisan
