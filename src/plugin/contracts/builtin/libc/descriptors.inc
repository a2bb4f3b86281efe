R"contracts(# The C library's reading, writing and waiting on descriptors.
version 1

read | __read_chk(file, *to, size, _?): then writes(to, result)
pread | pread64 | __pread_chk | __pread64_chk(file, *to, size, offset, _?): then writes(to, result)
write(file, *from, size): reads(from, size)
pwrite | pwrite64(file, *from, size, _): reads(from, size)
readv | preadv | preadv64 | preadv2 | preadv64v2(file, *vector, count, _?, _?):
  then writes_vector(vector, count, result) if result >= 0
writev | pwritev | pwritev64 | pwritev2 | pwritev64v2(file, *vector, count, _?, _?): reads_vector(vector, count)
sendfile | sendfile64(to, from, *offset, size): changes(offset, 8)
splice | copy_file_range(from, *from_offset, to, *to_offset, size, flags): changes(from_offset, 8);
  changes(to_offset, 8)
pipe | pipe2(*ends, _?): then writes(ends, 8) if result == 0
eventfd_read(file, *value): then writes(value, 8) if result == 0

# An entry with a negative descriptor is passed over, and so needs no events.
define sizeof.pollfd = 8
define pollfd.events = 4
define pollfd.revents = 6
define polls(*entry): reads(entry, 4); reads(entry + pollfd.events, 2) if int(entry) >= 0;
  writes(entry + pollfd.revents, 2)
poll | __poll_chk(*entries, count, limit, _?): then polls(entries) for count by sizeof.pollfd if result >= 0
ppoll | __ppoll_chk(*entries, count, *limit, *mask, _?): reads(limit, sizeof.timespec); reads_signals(mask);
  then polls(entries) for count by sizeof.pollfd if result >= 0

# Programs pass the size of their whole table of descriptors, but the kernel looks only as far as it is in use.
define FD_SETSIZE = 1024
define selects(*set, count): changes(set, min(count, FD_SETSIZE) + 7 >> 3)
select(count, *readable, *writable, *failed, *limit): selects(readable, count); selects(writable, count);
  selects(failed, count); changes(limit, sizeof.timeval)
pselect(count, *readable, *writable, *failed, *limit, *mask): selects(readable, count); selects(writable, count);
  selects(failed, count); reads(limit, sizeof.timespec); reads_signals(mask)

# The data of an event is only handed back, and is mostly set in part.
define sizeof.epoll_event = 12
define EPOLL_CTL_DEL = 2
define reads_event(*event): reads(event, 4); peeks(event, sizeof.epoll_event)
epoll_ctl(file, operation, watched, *event): reads_event(event) if operation != EPOLL_CTL_DEL
epoll_wait(file, *events, count, limit): then writes(events, sizeof.epoll_event * result)
epoll_pwait(file, *events, count, limit, *mask): reads_signals(mask); then writes(events, sizeof.epoll_event * result)
epoll_pwait2(file, *events, count, *limit, *mask): reads(limit, sizeof.timespec); reads_signals(mask);
  then writes(events, sizeof.epoll_event * result)

define F_GETLK = 5
define F_SETLKW = 7
define F_OFD_GETLK = 36
define F_OFD_SETLKW = 38
define sizeof.flock = 32
define flock.l_start = 8
define flock.l_pid = 24
define reads_lock(*lock): reads(lock, 4); reads(lock + flock.l_start, 16); peeks(lock, sizeof.flock)
fcntl | fcntl64(file, command, @lock):
  reads_lock(lock) if command >= F_GETLK and command <= F_SETLKW or command >= F_OFD_GETLK and command <= F_OFD_SETLKW;
  reads(lock + flock.l_pid, 4) if command >= F_OFD_GETLK and command <= F_OFD_SETLKW;
  then writes(lock, sizeof.flock) if (command == F_GETLK or command == F_OFD_GETLK) and result == 0

# Terminals.
tcgetattr(file, *modes): then writes(modes, sizeof.termios) if result == 0
tcsetattr(file, when, *modes): reads_terminal_modes(modes)
ttyname | ptsname(file): then writes_string(result)
ttyname_r | ptsname_r | __ttyname_r_chk | __ptsname_r_chk(file, *to, size, _?): then writes_string(to) if result == 0
ctermid(*to): then writes_string(to)
getpass(*prompt): reads_string(prompt); then writes_string(result)
openpty(*primary, *secondary, *name, *modes, *window): reads_terminal_modes(modes); reads_window_size(window);
  then writes(primary, 4) if result == 0; writes(secondary, 4) if result == 0; writes_string(name) if result == 0
forkpty(*primary, *name, *modes, *window): reads_terminal_modes(modes); reads_window_size(window);
  then writes(primary, 4) if result > 0; writes_string(name) if result >= 0
)contracts"
