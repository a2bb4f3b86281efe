R"contracts(# The C library's descriptors, files, time, processes and loader.
version 1

# Descriptors. With MSG_TRUNC, 0x20, the result of a receive is not what it wrote.
read | __read_chk(file, *to, size, _?): then writes(to, result)
pread | pread64 | __pread_chk | __pread64_chk(file, *to, size, offset, _?): then writes(to, result)
write(file, *from, size): reads(from, size)
pwrite | pwrite64 | send(file, *from, size, _): reads(from, size)
readv | preadv | preadv64 | preadv2 | preadv64v2(file, *vector, count, _?, _?):
  then writes_vector(vector, count, result) if result > 0
writev | pwritev | pwritev64 | pwritev2 | pwritev64v2(file, *vector, count, _?, _?): reads_vector(vector, count)
recv(socket, *to, size, flags): then writes(to, result) if flags & 0x20 == 0
__recv_chk(socket, *to, size, room, flags): then writes(to, result) if flags & 0x20 == 0
recvfrom(socket, *to, size, flags, *peer, *peer_size): then writes(to, result) if flags & 0x20 == 0;
  writes(peer, min(old(int(peer_size)), int(peer_size))) if result >= 0
__recvfrom_chk(socket, *to, size, room, flags, *peer, *peer_size): then writes(to, result) if flags & 0x20 == 0;
  writes(peer, min(old(int(peer_size)), int(peer_size))) if result >= 0
sendto(socket, *from, size, flags, *peer, peer_size): reads(from, size); peeks(peer, min(peer_size, 2))
sendmsg(socket, *message, flags): peeks(message, 48); reads_vector(long(message + 16), long(message + 24));
  peeks(long(message + 32), long(message + 40))
recvmsg(socket, *message, flags): peeks(message, 48);
  then writes_vector(long(message + 16), long(message + 24), result) if (result > 0) & (flags & 0x20 == 0);
  writes(long(message), min(old(int(message + 8)), int(message + 8))) if result >= 0;
  writes(long(message + 32), long(message + 40)) if result >= 0; writes(message + 40, 12) if result >= 0
accept | accept4 | getsockname | getpeername(socket, *peer, *size, _?):
  then writes(peer, min(old(int(size)), int(size))) if result >= 0
pipe | pipe2(*ends, _?): then writes(ends, 8) if result == 0
socketpair(domain, type, protocol, *ends): then writes(ends, 8) if result == 0
eventfd_read(file, *value): then writes(value, 8) if result == 0
epoll_wait | epoll_pwait(file, *events, count, limit, _?): then writes(events, 12 * result)
getrandom(*to, size, flags): then writes(to, result)
getentropy(*to, size): then writes(to, size) if result == 0

# Files. Some programs probe an address with these, and get EFAULT, which is 14.
open | open64 | __open_2 | __open64_2 | creat | creat64 | access | mkdir | chmod | truncate | truncate64(*path, _, ...):
  then reads_string(path) if errno() != 14
openat | openat64 | unlinkat | mkdirat | faccessat(folder, *path, _, ...): then reads_string(path) if errno() != 14
unlink | remove | rmdir | chdir | opendir(*path): then reads_string(path) if errno() != 14
rename | link | symlink(*from, *to): then reads_string(from) if errno() != 14; reads_string(to) if errno() != 14
stat | stat64 | lstat | lstat64(*path, *status): then reads_string(path) if errno() != 14;
  writes(status, 144) if result == 0
fstat | fstat64(file, *status): then writes(status, 144) if result == 0
fstatat | fstatat64(folder, *path, *status, flags): then reads_string(path) if errno() != 14;
  writes(status, 144) if result == 0
readlink | __readlink_chk(*path, *to, size, _?): then reads_string(path) if errno() != 14; writes(to, result)
realpath | __realpath_chk(*path, *to, _?): reads_string(path); then writes_string(to) if result
getcwd | __getcwd_chk(*to, size, _?): then writes_string(to) if result

# Time and processes.
time(*now): writes(now, 8)
gettimeofday(*now, _): then writes(now, 16) if result == 0
clock_gettime | clock_getres(clock, *now): then writes(now, 16) if result == 0
gmtime_r | localtime_r(*time, *parts): reads(time, 8); then writes(result, 56)
mktime | timegm(*parts): reads(parts, 24); then writes(parts + 24, 32) if result != -1
wait(*status): then writes(status, 4) if result > 0
waitpid(child, *status, flags): then writes(status, 4) if result > 0
wait3(*status, flags, *usage): then writes(status, 4) if result > 0; writes(usage, 144) if result > 0
wait4(child, *status, flags, *usage): then writes(status, 4) if result > 0; writes(usage, 144) if result > 0
waitid(kind, child, *information, flags): then writes(information, 128) if result == 0
backtrace(*frames, count): then writes(frames, 8 * result)
backtrace_symbols | backtrace_symbols_fd(*frames, count, _?): reads(frames, 8 * count)
getrusage(who, *usage): then writes(usage, 144) if result == 0
getloadavg(*loads, count): then writes(loads, 8 * result)
uname(*names): then writes(names, 390) if result == 0
# glibc sets only the first word of a signal set, and the rest is never looked at.
sigemptyset | sigfillset(*set): writes(set, 128)
sigandset | sigorset(*to, *left, *right): reads(left, 8); reads(right, 8); writes(to, 128)
sigaltstack(*stack, *old_stack): then writes(old_stack, 24) if result == 0
sigwait(*set, *signal): then writes(signal, 4) if result == 0
sigwaitinfo | sigtimedwait(*set, *information, _?): then writes(information, 128) if result > 0
inet_ntop(family, *address, *to, size): then writes_string(result)

# The loader's lock orders a library's constructors before its use by another thread that loads it too.
dlopen | dlmopen | dlclose | dlsym | dlvsym | dl_iterate_phdr: synchronizes(loader)
)contracts"
