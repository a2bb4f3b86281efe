R"contracts(# The buffers of the system calls that a program announces with <sanitizer/linux_syscall_hooks.h>.
version 1

# The hooks take every argument as a long. The one after the call gets its result first, which is `status` here.

# Descriptors.
__sanitizer_syscall_pre_impl_write | __sanitizer_syscall_pre_impl_pwrite64 | __sanitizer_syscall_pre_impl_send |
  __sanitizer_syscall_pre_impl_mq_timedsend(file, @from, size, ...): reads(from, size)
__sanitizer_syscall_pre_impl_writev | __sanitizer_syscall_pre_impl_pwritev(file, @vector, count, ...):
  reads_vector(vector, count)
__sanitizer_syscall_post_impl_read | __sanitizer_syscall_post_impl_pread64 | __sanitizer_syscall_post_impl_getdents |
  __sanitizer_syscall_post_impl_getdents64 | __sanitizer_syscall_post_impl_mq_timedreceive(status, file, @to, ...):
  writes(to, status)
__sanitizer_syscall_post_impl_readv | __sanitizer_syscall_post_impl_preadv(status, file, @vector, count, ...):
  writes_vector(vector, count, status) if status >= 0
__sanitizer_syscall_post_impl_pipe | __sanitizer_syscall_post_impl_pipe2(status, @ends, ...):
  writes(ends, 8) if status >= 0
__sanitizer_syscall_pre_impl_sendfile | __sanitizer_syscall_pre_impl_sendfile64(to, from, @offset, size):
  changes(offset, 8)
__sanitizer_syscall_pre_impl_ioctl(file, request, @argument): before_ioctl(argument, request & 0xffffffff)
__sanitizer_syscall_post_impl_ioctl(status, file, request, @argument):
  after_ioctl(argument, request & 0xffffffff) if status >= 0
__sanitizer_syscall_post_impl_poll | __sanitizer_syscall_post_impl_ppoll(status, @entries, count, ...):
  polls(entries) for count by sizeof.pollfd if status >= 0
__sanitizer_syscall_pre_impl_select |
  __sanitizer_syscall_pre_impl_pselect6(count, @readable, @writable, @failed, @limit, ...): selects(readable, count);
  selects(writable, count); selects(failed, count); changes(limit, sizeof.timeval)
__sanitizer_syscall_pre_impl_epoll_ctl(file, operation, watched, @event):
  reads_event(event) if operation != EPOLL_CTL_DEL
__sanitizer_syscall_post_impl_epoll_wait | __sanitizer_syscall_post_impl_epoll_pwait |
  __sanitizer_syscall_post_impl_epoll_pwait2(status, file, @events, ...): writes(events, sizeof.epoll_event * status)

# Sockets. After the call, the room that there was for an address is no longer known.
__sanitizer_syscall_pre_impl_bind | __sanitizer_syscall_pre_impl_connect(socket, @address, size):
  reads_address(address, size)
__sanitizer_syscall_pre_impl_accept | __sanitizer_syscall_pre_impl_accept4 |
  __sanitizer_syscall_pre_impl_getsockname | __sanitizer_syscall_pre_impl_getpeername(socket, @peer, @size, ...):
  reads(size, 4) if peer; writes(peer, int(size))
__sanitizer_syscall_post_impl_socketpair(status, domain, type, protocol, @ends): writes(ends, 8) if status >= 0
__sanitizer_syscall_pre_impl_setsockopt(socket, level, name, @value, size): reads_option(value, size, level, name)
__sanitizer_syscall_pre_impl_getsockopt(socket, level, name, @value, @size): reads(size, 4); writes(value, int(size))
__sanitizer_syscall_pre_impl_sendto(socket, @from, size, flags, @peer, peer_size): reads(from, size);
  reads_address(peer, peer_size)
__sanitizer_syscall_pre_impl_recvfrom(socket, to, size, flags, @peer, @peer_size): reads(peer_size, 4) if peer;
  writes(peer, int(peer_size))
__sanitizer_syscall_post_impl_recv | __sanitizer_syscall_post_impl_recvfrom(status, socket, @to, size, flags, ...):
  writes(to, status) if flags & MSG_TRUNC == 0
__sanitizer_syscall_pre_impl_sendmsg(socket, @message, flags): reads_message(message)
__sanitizer_syscall_pre_impl_recvmsg(socket, @message, flags): reads_header(message)
__sanitizer_syscall_post_impl_recvmsg(status, socket, @message, flags):
  fills_message(message, status, flags) if status >= 0
__sanitizer_syscall_pre_impl_sendmmsg(socket, @messages, count, flags):
  reads_message(messages) for min(count, IOV_MAX) by sizeof.mmsghdr
__sanitizer_syscall_pre_impl_recvmmsg(socket, @messages, count, ...):
  reads_header(messages) for min(count, IOV_MAX) by sizeof.mmsghdr
__sanitizer_syscall_post_impl_recvmmsg(status, socket, @messages, count, flags, ...):
  fills_counted_message(messages, flags) for status by sizeof.mmsghdr

# Files.
__sanitizer_syscall_pre_impl_open | __sanitizer_syscall_pre_impl_creat | __sanitizer_syscall_pre_impl_access |
  __sanitizer_syscall_pre_impl_mkdir | __sanitizer_syscall_pre_impl_rmdir | __sanitizer_syscall_pre_impl_mknod |
  __sanitizer_syscall_pre_impl_unlink | __sanitizer_syscall_pre_impl_chdir | __sanitizer_syscall_pre_impl_chroot |
  __sanitizer_syscall_pre_impl_chmod | __sanitizer_syscall_pre_impl_chown | __sanitizer_syscall_pre_impl_lchown |
  __sanitizer_syscall_pre_impl_truncate | __sanitizer_syscall_pre_impl_readlink | __sanitizer_syscall_pre_impl_stat |
  __sanitizer_syscall_pre_impl_lstat | __sanitizer_syscall_pre_impl_newstat | __sanitizer_syscall_pre_impl_newlstat |
  __sanitizer_syscall_pre_impl_statfs | __sanitizer_syscall_pre_impl_utime | __sanitizer_syscall_pre_impl_utimes |
  __sanitizer_syscall_pre_impl_umount | __sanitizer_syscall_pre_impl_mq_open |
  __sanitizer_syscall_pre_impl_mq_unlink | __sanitizer_syscall_pre_impl_listxattr |
  __sanitizer_syscall_pre_impl_llistxattr(@path, ...): reads_string(path)
__sanitizer_syscall_pre_impl_openat | __sanitizer_syscall_pre_impl_mkdirat | __sanitizer_syscall_pre_impl_mknodat |
  __sanitizer_syscall_pre_impl_unlinkat | __sanitizer_syscall_pre_impl_faccessat |
  __sanitizer_syscall_pre_impl_fchmodat | __sanitizer_syscall_pre_impl_fchownat |
  __sanitizer_syscall_pre_impl_readlinkat | __sanitizer_syscall_pre_impl_newfstatat |
  __sanitizer_syscall_pre_impl_utimensat | __sanitizer_syscall_pre_impl_futimesat |
  __sanitizer_syscall_pre_impl_inotify_add_watch | __sanitizer_syscall_pre_impl_name_to_handle_at |
  __sanitizer_syscall_pre_impl_fgetxattr | __sanitizer_syscall_pre_impl_fremovexattr(folder, @path, ...):
  reads_string(path)
__sanitizer_syscall_pre_impl_rename | __sanitizer_syscall_pre_impl_link | __sanitizer_syscall_pre_impl_symlink |
  __sanitizer_syscall_pre_impl_pivot_root | __sanitizer_syscall_pre_impl_getxattr |
  __sanitizer_syscall_pre_impl_lgetxattr | __sanitizer_syscall_pre_impl_removexattr |
  __sanitizer_syscall_pre_impl_lremovexattr(@first, @second, ...): reads_string(first); reads_string(second)
__sanitizer_syscall_pre_impl_renameat | __sanitizer_syscall_pre_impl_linkat(from_folder, @from, to_folder, @to, ...):
  reads_string(from); reads_string(to)
__sanitizer_syscall_pre_impl_symlinkat(@from, folder, @to): reads_string(from); reads_string(to)
__sanitizer_syscall_pre_impl_setxattr | __sanitizer_syscall_pre_impl_lsetxattr(@path, @name, @value, size, flags):
  reads_string(path); reads_string(name); reads(value, size)
__sanitizer_syscall_pre_impl_fsetxattr(file, @name, @value, size, flags): reads_string(name); reads(value, size)
__sanitizer_syscall_post_impl_getxattr | __sanitizer_syscall_post_impl_lgetxattr |
  __sanitizer_syscall_post_impl_fgetxattr | __sanitizer_syscall_post_impl_readlinkat(status, _, _, @to, size):
  writes(to, status) if size
__sanitizer_syscall_post_impl_listxattr | __sanitizer_syscall_post_impl_llistxattr |
  __sanitizer_syscall_post_impl_flistxattr | __sanitizer_syscall_post_impl_readlink(status, _, @to, size):
  writes(to, status) if size
__sanitizer_syscall_post_impl_getcwd(status, @to, size): writes(to, status)
__sanitizer_syscall_post_impl_stat | __sanitizer_syscall_post_impl_lstat | __sanitizer_syscall_post_impl_fstat |
  __sanitizer_syscall_post_impl_newstat | __sanitizer_syscall_post_impl_newlstat |
  __sanitizer_syscall_post_impl_newfstat(status, _, @to): writes(to, sizeof.stat) if status >= 0
__sanitizer_syscall_post_impl_newfstatat(status, folder, path, @to, flags): writes(to, sizeof.stat) if status >= 0
__sanitizer_syscall_post_impl_statfs | __sanitizer_syscall_post_impl_fstatfs(status, _, @to):
  writes(to, sizeof.statfs) if status >= 0

# Time.
__sanitizer_syscall_pre_impl_time(@now): writes(now, 8)
__sanitizer_syscall_post_impl_gettimeofday(status, @now, zone): writes(now, sizeof.timeval) if status >= 0
__sanitizer_syscall_post_impl_clock_gettime | __sanitizer_syscall_post_impl_clock_getres |
  __sanitizer_syscall_post_impl_sched_rr_get_interval(status, clock, @now): writes(now, sizeof.timespec) if status >= 0
__sanitizer_syscall_pre_impl_clock_settime(clock, @now): reads(now, sizeof.timespec)
__sanitizer_syscall_pre_impl_nanosleep(@time, left): reads(time, sizeof.timespec)
__sanitizer_syscall_pre_impl_clock_nanosleep(clock, flags, @time, left): reads(time, sizeof.timespec)
__sanitizer_syscall_pre_impl_times(@used): writes(used, sizeof.tms)
__sanitizer_syscall_post_impl_getitimer | __sanitizer_syscall_post_impl_timer_gettime |
  __sanitizer_syscall_post_impl_timerfd_gettime(status, timer, @setting):
  writes(setting, sizeof.itimerspec) if status >= 0
__sanitizer_syscall_pre_impl_setitimer(which, @setting, @previous): reads(setting, sizeof.itimerspec);
  writes(previous, sizeof.itimerspec)
__sanitizer_syscall_pre_impl_timer_settime |
  __sanitizer_syscall_pre_impl_timerfd_settime(timer, flags, @setting, @previous): reads(setting, sizeof.itimerspec);
  writes(previous, sizeof.itimerspec)

# Signals. The kernel's set has 8 bytes, and its action has a handler, flags, a restorer and a set.
__sanitizer_syscall_pre_impl_rt_sigprocmask | __sanitizer_syscall_pre_impl_sigprocmask(how, @set, @previous, ...):
  reads_signals(set); writes(previous, 8)
__sanitizer_syscall_pre_impl_rt_sigpending | __sanitizer_syscall_pre_impl_sigpending(@set, ...): writes(set, 8)
__sanitizer_syscall_pre_impl_rt_sigaction | __sanitizer_syscall_pre_impl_sigaction(signal, @action, @previous, ...):
  reads(action, 16); reads_signals(action + 24); writes(previous, 32)
__sanitizer_syscall_pre_impl_rt_sigtimedwait(@set, information, @limit, size): reads_signals(set);
  reads(limit, sizeof.timespec)
__sanitizer_syscall_post_impl_rt_sigtimedwait(status, set, @information, ...):
  writes(information, sizeof.siginfo_t) if status >= 0
__sanitizer_syscall_pre_impl_signalfd | __sanitizer_syscall_pre_impl_signalfd4(file, @set, ...): reads_signals(set)
__sanitizer_syscall_pre_impl_sigaltstack(@stack, @previous): reads_signal_stack(stack);
  writes(previous, sizeof.stack_t)

# Processes.
__sanitizer_syscall_post_impl_wait4(status, child, @code, flags, @usage): writes(code, 4) if status > 0;
  writes(usage, sizeof.rusage) if status > 0
__sanitizer_syscall_post_impl_waitpid(status, child, @code, flags): writes(code, 4) if status > 0
__sanitizer_syscall_post_impl_waitid(status, kind, child, @information, flags, @usage):
  writes(information, sizeof.siginfo_t) if status >= 0; writes(usage, sizeof.rusage) if status >= 0
__sanitizer_syscall_pre_impl_getresuid | __sanitizer_syscall_pre_impl_getresgid(@real, @effective, @saved):
  writes(real, 4); writes(effective, 4); writes(saved, 4)
__sanitizer_syscall_post_impl_getgroups(status, count, @groups): writes(groups, 4 * status) if count
__sanitizer_syscall_pre_impl_setgroups(count, @groups): reads(groups, 4 * count)
__sanitizer_syscall_post_impl_getrlimit(status, resource, @limit): writes(limit, sizeof.rlimit) if status >= 0
__sanitizer_syscall_pre_impl_setrlimit(resource, @limit): reads(limit, sizeof.rlimit)
__sanitizer_syscall_pre_impl_prlimit64(process, resource, @limit, @previous): reads(limit, sizeof.rlimit);
  writes(previous, sizeof.rlimit)
__sanitizer_syscall_post_impl_getrusage(status, who, @usage): writes(usage, sizeof.rusage) if status >= 0
__sanitizer_syscall_post_impl_sched_getaffinity(status, process, size, @set): writes(set, status)
__sanitizer_syscall_pre_impl_sched_setaffinity(process, size, @set): reads(set, size)
__sanitizer_syscall_post_impl_getcpu(status, @processor, @node, cache): writes(processor, 4) if status >= 0;
  writes(node, 4) if status >= 0
__sanitizer_syscall_post_impl_sysinfo(status, @figures): writes(figures, sizeof.sysinfo) if status >= 0
__sanitizer_syscall_post_impl_uname | __sanitizer_syscall_post_impl_newuname(status, @names):
  writes(names, sizeof.utsname) if status >= 0
__sanitizer_syscall_post_impl_mincore(status, start, size, @pages): writes(pages, size + 4095 >> 12) if status >= 0
__sanitizer_syscall_pre_impl_msgsnd(queue, @message, size, flags): reads(message, 8 + size)
__sanitizer_syscall_post_impl_msgrcv(status, queue, @message, ...): writes(message, 8 + status) if status >= 0
__sanitizer_syscall_pre_impl_ptrace(request, process, address, @data): before_ptrace(data, request)
__sanitizer_syscall_post_impl_ptrace(status, request, process, address, @data):
  after_ptrace(data, request) if status == 0
__sanitizer_syscall_post_impl_process_vm_readv(status, process, @local, count, ...):
  writes_vector(local, count, status) if status >= 0
__sanitizer_syscall_post_impl_process_vm_writev(status, process, @local, count, ...):
  reads_vector(local, count, status) if status >= 0

# Asynchronous I/O. A request is read when it is submitted, and what it reads arrives at some later time.
define IOCB_CMD_PREAD = 0
define IOCB_CMD_PWRITE = 1
define IOCB_CMD_PREADV = 7
define IOCB_CMD_PWRITEV = 8
define iocb.aio_lio_opcode = 16
define iocb.aio_buf = 24
define iocb.aio_nbytes = 32
define sizeof.io_event = 32
define transfers(*buffer, size, command): writes(buffer, size) if command == IOCB_CMD_PREAD;
  reads(buffer, size) if command == IOCB_CMD_PWRITE; writes_vector(buffer, size) if command == IOCB_CMD_PREADV;
  reads_vector(buffer, size) if command == IOCB_CMD_PWRITEV
define submits_request(*request):
  transfers(long(request + iocb.aio_buf), long(request + iocb.aio_nbytes), short(request + iocb.aio_lio_opcode))
define submits(*place): reads(place, 8); submits_request(long(place))
__sanitizer_syscall_post_impl_io_setup(status, count, @context): writes(context, 8) if status >= 0
__sanitizer_syscall_pre_impl_io_submit(context, count, @requests): submits(requests) for count by 8
__sanitizer_syscall_post_impl_io_getevents(status, context, least, most, @events, limit):
  writes(events, sizeof.io_event * status)
)contracts"
