// Pages that fault without a mapping of their own, which Linux has from 6.13 on.
#pragma once

namespace omnisan {

// For madvise. The C library's headers may be older than the kernel.
inline constexpr int kInstallGuardPages = 102;

}  // namespace omnisan
