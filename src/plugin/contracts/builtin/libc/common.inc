R"contracts(# What several of the C library's files use.
version 1

# scripts/check-contracts holds the named numbers of all files to the system's headers: NAME is that macro or constant,
# sizeof.TYPE a size, and TYPE.FIELD an offset.
define EINTR = 4
define EFAULT = 14
define sizeof.timespec = 16
define sizeof.timeval = 16
define sizeof.itimerspec = 32
define sizeof.iovec = 16
define sizeof.rusage = 144
define sizeof.siginfo_t = 128
define sizeof.sigset_t = 128
define sizeof.termios = 60
define sizeof.winsize = 8
define termios.c_line = 16
define termios.c_cc = 17
define IOV_MAX = 1024

# After the call, since some programs probe an address with a system call and get EFAULT.
define reads_path(*path): reads_string(path) if errno() != EFAULT
define reads_string_at(*place): reads(place, 8); reads_string(long(place))
define reads_string_list(*list): reads_string_at(list) for pointers(list) + 1 by 8
define changes(*bytes, size): reads(bytes, size); writes(bytes, size)

# For a size that tells the room before the call, and afterwards how much there was to give.
define fills_room(*to, room, *size): writes(to, min(room, int(size))); writes(size, 4)

# The library sets and looks at only the first word of a signal set.
define reads_signals(*set): reads(set, 8)

# Programs often leave the control characters and the size in pixels unset.
define reads_terminal_modes(*modes): reads(modes, termios.c_line); peeks(modes, termios.c_cc + 19)
define reads_window_size(*window): reads(window, 4); peeks(window, sizeof.winsize)
)contracts"
