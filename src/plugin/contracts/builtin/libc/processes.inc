R"contracts(# The C library's processes, with their environment, limits and loader.
version 1

# Changes to the environment take a lock, and looking at it does not.
getenv | secure_getenv(*name): reads_string(name); reads_state(environment)
setenv(*name, *value, replaces): reads_string(name); reads_string(value); changes_state_locked(environment)
unsetenv | putenv(*text): reads_string(text); changes_state_locked(environment)
clearenv(): changes_state_locked(environment)

getopt | __posix_getopt(count, *words, *options): reads_string(options); changes_state(getopt)
getopt_long | getopt_long_only(count, *words, *options, _, _): reads_string(options); changes_state(getopt)
argp_parse(_, count, *words, flags, *first_left, _): reads_string_at(words) for count by 8;
  then writes(first_left, 4) if result == 0

# The one table of hsearch. Its entry is passed as a key and its data.
define ENTER = 1
hcreate | hdestroy(_?): changes_state(hsearch)
hsearch(*key, _, action): reads_string(key); reads_state(hsearch); changes_state(hsearch) if action == ENTER

system(*command): reads_string(command); reads_state(environment)
popen(*command, *mode): reads_string(command); reads_string(mode); reads_state(environment)
execl | execlp | execle(*path, ...): reads_string(path)
execv | execvp(*path, *words): reads_string(path); reads_string_list(words)
execve | execvpe(*path, *words, *variables): reads_string(path); reads_string_list(words); reads_string_list(variables)
posix_spawn | posix_spawnp | pidfd_spawn | pidfd_spawnp(*child, *path, _, _, *words, *variables): reads_string(path);
  reads_string_list(words); reads_string_list(variables); then writes(child, 4) if result == 0

wait(*status): then writes(status, 4) if result > 0
waitpid(child, *status, flags): then writes(status, 4) if result > 0
wait3(*status, flags, *usage): then writes(status, 4) if result > 0; writes(usage, sizeof.rusage) if result > 0
wait4(child, *status, flags, *usage): then writes(status, 4) if result > 0; writes(usage, sizeof.rusage) if result > 0
waitid(kind, child, *information, flags): then writes(information, sizeof.siginfo_t) if result == 0

# Credentials. The first version of the capabilities has one set of three masks, and the later ones have two.
define _LINUX_CAPABILITY_VERSION_1 = 0x19980330
getresuid | getresgid(*real, *effective, *saved): writes(real, 4); writes(effective, 4); writes(saved, 4)
getgroups | __getgroups_chk(count, *groups, _?): then writes(groups, 4 * result) if count
setgroups(count, *groups): reads(groups, 4 * count)
capget(@header, *masks): reads(header, 4); reads(header + 4, 4) if masks;
  then writes(masks, 24 - 12 * (int(header) == _LINUX_CAPABILITY_VERSION_1)) if result == 0
capset(@header, *masks): reads(header, 8); reads(masks, 24 - 12 * (int(header) == _LINUX_CAPABILITY_VERSION_1))

# Limits, scheduling and the machine.
define sizeof.rlimit = 16
define sizeof.sysinfo = 112
define sizeof.utsname = 390
getrlimit | getrlimit64 | __getrlimit(resource, *limit): then writes(limit, sizeof.rlimit) if result == 0
setrlimit | setrlimit64(resource, *limit): reads(limit, sizeof.rlimit)
prlimit | prlimit64(process, resource, *limit, *previous): reads(limit, sizeof.rlimit);
  then writes(previous, sizeof.rlimit) if result == 0
getrusage(who, *usage): then writes(usage, sizeof.rusage) if result == 0
sched_getaffinity | pthread_getaffinity_np(owner, size, *set): then writes(set, size) if result == 0
sched_setaffinity | pthread_setaffinity_np(owner, size, *set): reads(set, size)
sched_getparam(process, *priority): then writes(priority, 4) if result == 0
sched_setparam(process, *priority): reads(priority, 4)
sched_setscheduler | pthread_setschedparam(owner, policy, *priority): reads(priority, 4)
getloadavg(*loads, count): then writes(loads, 8 * result)
sysinfo(*figures): then writes(figures, sizeof.sysinfo) if result == 0
uname(*names): then writes(names, sizeof.utsname) if result == 0
confstr | __confstr_chk(name, *to, size, _?): then writes(to, min(result, size))
mincore(_, size, *pages): then writes(pages, size + 4095 >> 12) if result == 0

define PR_GET_PDEATHSIG = 2
define PR_SET_NAME = 15
define PR_GET_NAME = 16
define PR_GET_CHILD_SUBREAPER = 37
prctl(option, @argument, _?, _?, _?): reads_string(argument, 15) if option == PR_SET_NAME;
  then writes(argument, 16) if option == PR_GET_NAME and result == 0;
  writes(argument, 4) if (option == PR_GET_PDEATHSIG or option == PR_GET_CHILD_SUBREAPER) and result == 0

# Other processes.
define PTRACE_GETREGS = 12
define PTRACE_SETREGS = 13
define PTRACE_GETFPREGS = 14
define PTRACE_SETFPREGS = 15
define PTRACE_GETEVENTMSG = 0x4201
define PTRACE_GETSIGINFO = 0x4202
define PTRACE_SETSIGINFO = 0x4203
define PTRACE_GETREGSET = 0x4204
define PTRACE_SETREGSET = 0x4205
define sizeof.user_regs_struct = 216
define sizeof.user_fpregs_struct = 512
define before_ptrace(*data, request): reads(data, sizeof.user_regs_struct) if request == PTRACE_SETREGS;
  peeks(data, sizeof.user_fpregs_struct) if request == PTRACE_SETFPREGS;
  peeks(data, sizeof.siginfo_t) if request == PTRACE_SETSIGINFO;
  reads(data, sizeof.iovec) if request == PTRACE_GETREGSET;
  reads_vector(data, 1) if request == PTRACE_SETREGSET
define after_ptrace(*data, request): writes(data, sizeof.user_regs_struct) if request == PTRACE_GETREGS;
  writes(data, sizeof.user_fpregs_struct) if request == PTRACE_GETFPREGS;
  writes(data, 8) if request == PTRACE_GETEVENTMSG;
  writes(data, sizeof.siginfo_t) if request == PTRACE_GETSIGINFO; writes_vector(data, 1) if request == PTRACE_GETREGSET
ptrace(request, process, _, @data): before_ptrace(data, request); then after_ptrace(data, request) if result == 0
process_vm_readv(process, *local, count, *remote, remote_count, flags): reads(remote, sizeof.iovec * remote_count);
  then writes_vector(local, count, result) if result >= 0
process_vm_writev(process, *local, count, *remote, remote_count, flags): reads(remote, sizeof.iovec * remote_count);
  then reads_vector(local, count, result) if result >= 0

# The loader's lock orders a library's constructors before its use by another thread that loads it too.
define sizeof.Dl_info = 32
dlopen(*path, flags): reads_string(path); synchronizes(loader)
dlsym | dlvsym(_, *name, _?): reads_string(name); synchronizes(loader)
dlmopen | dlclose | dl_iterate_phdr: synchronizes(loader)
dladdr | dladdr1(*address, *symbol, _?, _?): then writes(symbol, sizeof.Dl_info) if result
backtrace(*frames, count): then writes(frames, 8 * result)
backtrace_symbols | backtrace_symbols_fd(*frames, count, _?): reads(frames, 8 * count)

define sizeof.obstack = 88
_obstack_begin | _obstack_begin_1(@pool, size, alignment, _, _, _?): peeks(pool, sizeof.obstack)
_obstack_newchunk(@pool, size): peeks(pool, sizeof.obstack)
)contracts"
