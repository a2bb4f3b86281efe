R"contracts(# The C library's sockets.
version 1

define AF_UNIX = 1
define AF_INET = 2
define AF_INET6 = 10
define sizeof.sockaddr_storage = 128
define sockaddr_in.sin_port = 2
define sockaddr_in.sin_addr = 4
define sockaddr_in6.sin6_addr = 8
define sockaddr_un.sun_path = 2

# The kernel copies all of an address, but uses only some of its fields.
define reads_host(*address, size): peeks(address, size) if size <= sizeof.sockaddr_storage;
  reads(address, 2) if size >= 2;
  reads(address + sockaddr_in.sin_addr, 4) if size >= 8 and short(address) == AF_INET;
  reads(address + sockaddr_in6.sin6_addr, 16) if size >= 24 and short(address) == AF_INET6
define reads_port(*address, size):
  reads(address + sockaddr_in.sin_port, 2) if size >= 8 and (short(address) == AF_INET or short(address) == AF_INET6)
define reads_address(*address, size): reads_host(address, size); reads_port(address, size);
  reads_string(address + sockaddr_un.sun_path, size - 2) if size > 2 and short(address) == AF_UNIX

bind | connect(socket, *address, size): reads_address(address, size)
accept | accept4 | getsockname | getpeername(socket, *peer, *size, _?): reads(size, 4) if peer;
  then fills_room(peer, old(int(size)), size) if result >= 0
socketpair(domain, type, protocol, *ends): then writes(ends, 8) if result == 0

# The larger options are structures, many with padding.
define SOL_SOCKET = 1
define SO_LINGER = 13
define SO_RCVTIMEO = 20
define SO_SNDTIMEO = 21
define reads_option(*value, size, level, name): peeks(value, size);
  reads(value, size) if size <= 4 or
    level == SOL_SOCKET and (name == SO_LINGER or name == SO_RCVTIMEO or name == SO_SNDTIMEO)
setsockopt(socket, level, name, *value, size): reads_option(value, size, level, name)
getsockopt(socket, level, name, *value, *size): reads(size, 4);
  then fills_room(value, old(int(size)), size) if result == 0

# With MSG_TRUNC, the result of a receive is not what it wrote.
define MSG_TRUNC = 0x20
send(socket, *from, size, flags): reads(from, size)
sendto(socket, *from, size, flags, *peer, peer_size): reads(from, size); reads_address(peer, peer_size)
recv(socket, *to, size, flags): then writes(to, result) if flags & MSG_TRUNC == 0
__recv_chk(socket, *to, size, room, flags): then writes(to, result) if flags & MSG_TRUNC == 0
recvfrom(socket, *to, size, flags, *peer, *peer_size): reads(peer_size, 4) if peer;
  then writes(to, result) if flags & MSG_TRUNC == 0; fills_room(peer, old(int(peer_size)), peer_size) if result >= 0
__recvfrom_chk(socket, *to, size, room, flags, *peer, *peer_size): reads(peer_size, 4) if peer;
  then writes(to, result) if flags & MSG_TRUNC == 0; fills_room(peer, old(int(peer_size)), peer_size) if result >= 0

# A message is three pairs of a pointer and a size. One of a pair may be unset if the other says that there is nothing.
define sizeof.msghdr = 56
define msghdr.msg_namelen = 8
define msghdr.msg_iov = 16
define msghdr.msg_iovlen = 24
define msghdr.msg_control = 32
define msghdr.msg_controllen = 40
define msghdr.msg_flags = 48
define sizeof.cmsghdr = 16
define sizeof.mmsghdr = 64
define mmsghdr.msg_len = 56
define reads_header(*message): peeks(message, sizeof.msghdr); reads(message, 8) if int(message + msghdr.msg_namelen);
  reads(message + msghdr.msg_namelen, 4) if long(message); reads(message + msghdr.msg_iovlen, 8);
  reads(message + msghdr.msg_iov, 8) if long(message + msghdr.msg_iovlen);
  reads(message + msghdr.msg_controllen, 8) if long(message + msghdr.msg_control);
  reads(message + msghdr.msg_control, 8) if long(message + msghdr.msg_controllen)
# Control messages have padding between them, so only the first is held to be set.
define reads_control(*control, size): peeks(control, size);
  reads(control, min(long(control), size)) if size >= sizeof.cmsghdr
define reads_message(*message): reads_header(message); reads(message + msghdr.msg_controllen, 8);
  reads_address(long(message), int(message + msghdr.msg_namelen));
  reads_vector(long(message + msghdr.msg_iov), long(message + msghdr.msg_iovlen));
  reads_control(long(message + msghdr.msg_control), long(message + msghdr.msg_controllen))
define fills_message(*message, size, flags):
  writes_vector(long(message + msghdr.msg_iov), long(message + msghdr.msg_iovlen), size) if flags & MSG_TRUNC == 0;
  writes(long(message + msghdr.msg_control), long(message + msghdr.msg_controllen));
  writes(message + msghdr.msg_controllen, 8); writes(message + msghdr.msg_flags, 4)
define fills_counted_message(*message, flags): writes(message + mmsghdr.msg_len, 4);
  fills_message(message, int(message + mmsghdr.msg_len), flags)

sendmsg(socket, *message, flags): reads_message(message)
recvmsg(socket, *message, flags): reads_header(message); then fills_message(message, result, flags) if result >= 0;
  fills_room(long(message), old(int(message + msghdr.msg_namelen)), message + msghdr.msg_namelen) if result >= 0
sendmmsg(socket, *messages, count, flags): reads_message(messages) for min(count, IOV_MAX) by sizeof.mmsghdr;
  then writes(messages + mmsghdr.msg_len, 4) for result by sizeof.mmsghdr
recvmmsg(socket, *messages, count, flags, @limit): reads(limit, sizeof.timespec);
  reads_header(messages) for min(count, IOV_MAX) by sizeof.mmsghdr;
  then fills_counted_message(messages, flags) for result by sizeof.mmsghdr
)contracts"
