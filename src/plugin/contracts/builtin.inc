R"contracts(# What the functions of well-known prebuilt libraries do, in the language of docs/contracts.md.
# Sizes and offsets are those of glibc and libstdc++ on x86-64.
version 1

# The runtime defines these, and knows what they do.
memcpy | memmove | memset | __memcpy_chk | __memmove_chk | __memset_chk | free | realloc | reallocarray |
  malloc_usable_size | _ZdlPv* | _ZdaPv* | pthread_mutex_* | pthread_cond_* | __cxa_guard_* | __asan_* | __lsan_* |
  __msan_* | __tsan_* | __sanitizer_*(...)

# Memory. A copy only peeks at its source, so that padding passes.
memcmp | bcmp | __memcmpeq(*left, *right, size): compares(left, right, size)
memchr(*bytes, byte, size): then reads(bytes, result - bytes + 1) if result; reads(bytes, size) if result == 0
memrchr(*bytes, byte, size): then reads(result, bytes + size - result); reads(bytes, size) if result == 0
rawmemchr(*bytes, byte): then reads(bytes, result - bytes + 1)
memmem(*bytes, size, *part, part_size): reads(part, part_size) if part_size <= size;
  then reads(bytes, result - bytes + part_size) if result; peeks(bytes, size) if result == 0
mempcpy | __mempcpy | __mempcpy_chk(*to, *from, size, _?): peeks(from, size); writes(to, size)
memccpy(*to, *from, byte, size): then reads(from, result - to) if result; writes(to, result - to) if result;
  reads(from, size) if result == 0; writes(to, size) if result == 0
bcopy(*from, *to, size): peeks(from, size); writes(to, size)
bzero | explicit_bzero | __explicit_bzero_chk(*to, size, _?): writes(to, size)

# Strings.
strlen(*text): then reads_string(text, result + 1)
strnlen | strndup | __strndup(*text, limit): reads_string(text, limit)
strdup | __strdup | puts | perror | getenv | secure_getenv | unsetenv | system(*text): reads_string(text)
strcpy | stpcpy | __stpcpy | __strcpy_chk | __stpcpy_chk(*to, *from, _?): reads_string(from);
  writes(to, length(from) + 1); disjoint(to, length(from) + 1, from, length(from) + 1)
strncpy | stpncpy | __strncpy_chk | __stpncpy_chk(*to, *from, size, _?): reads_string(from, size); writes(to, size);
  disjoint(to, size, from, min(length(from, size) + 1, size))
strcat | __strcat_chk(*to, *from, _?): reads_string(to); reads_string(from); writes(to + length(to), length(from) + 1)
strncat | __strncat_chk(*to, *from, limit, _?): reads_string(to); reads_string(from, limit);
  writes(to + length(to), length(from, limit) + 1)
strlcpy | __strlcpy_chk(*to, *from, size, _?): reads_string(from); writes(to, min(length(from) + 1, size))
strcmp | strcoll(*left, *right): compares_strings(left, right)
strncmp(*left, *right, limit): compares_strings(left, right, limit)
strcasecmp(*left, *right): compares_caseless(left, right)
strncasecmp(*left, *right, limit): compares_caseless(left, right, limit)
strchr | index | strchrnul(*text, letter): then reads_string(text, result - text + 1) if result;
  reads_string(text) if result == 0
strrchr | rindex(*text, letter): reads_string(text)
strstr | strcasestr(*text, *part): reads_string(part); then reads_string(text, result - text + length(part)) if result;
  reads_string(text) if result == 0
strspn | strcspn(*text, *letters): reads_string(letters); then reads_string(text, result + 1)
strpbrk(*text, *letters): reads_string(letters); then reads_string(text, result - text + 1) if result;
  reads_string(text) if result == 0
strtok(*text, *separators): reads_string(separators); then reads_string(result)
strtok_r(*text, *separators, *rest): reads_string(separators); then reads_string(result); writes(rest, 8) if result
strsep(*rest, *separators): reads(rest, 8); reads_string(separators); then reads_string(result)
strxfrm | strxfrm_l(*to, *from, size, _?): reads_string(from); then writes(to, result + 1) if result < size
atoi | atol | atoll(*text): reads_string(text, digits(text) + 1)
strtol | strtoll | strtoul | strtoull | strtoimax | strtoumax | __isoc23_strtol | __isoc23_strtoll | __isoc23_strtoul |
  __isoc23_strtoull(*text, *end, base): reads_string(text, 1 + (base == 10) * digits(text));
  then writes(end, 8) if (base >= 0) & (base != 1) & (base <= 36)
strtod | strtof | strtold(*text, *end): reads_string(text, digits(text) + 1); writes(end, 8)
strftime(*to, size, *format, *time): reads_string(format); then writes(to, result + 1) if result
setenv(*name, *value, replaces): reads_string(name); reads_string(value)

# Wide strings.
wcslen(*text): then reads_wide(text, result + 1)
wcsnlen(*text, limit): reads_wide(text, limit)
wcsdup(*text): reads_wide(text)
wcsrchr(*text, letter): reads_wide(text)
wcschr(*text, letter): then reads(text, result - text + 4) if result; reads_wide(text) if result == 0
wcsstr(*text, *part): reads_wide(part); then reads(text, result - text) if result; reads_wide(text) if result == 0
wcscpy | wcpcpy | __wcscpy_chk | __wcpcpy_chk(*to, *from, _?): reads_wide(from); writes(to, 4 * wide_length(from) + 4)
wcsncpy | wcpncpy | __wcsncpy_chk(*to, *from, size, _?): reads_wide(from, size); writes(to, 4 * size)
wcscat | __wcscat_chk(*to, *from, _?): reads_wide(to); reads_wide(from);
  writes(to + 4 * wide_length(to), 4 * wide_length(from) + 4)
wcsncat | __wcsncat_chk(*to, *from, limit, _?): reads_wide(to); reads_wide(from, limit);
  writes(to + 4 * wide_length(to), 4 * wide_length(from, limit) + 4)
wcscmp | wcscoll(*left, *right): compares_wide(left, right)
wcsncmp(*left, *right, limit): compares_wide(left, right, limit)
wmemcmp(*left, *right, count): compares(left, right, 4 * count)
wmemchr(*text, letter, count): then reads(text, result - text + 4) if result; reads(text, 4 * count) if result == 0
wmemcpy | wmemmove | wmempcpy | __wmemcpy_chk | __wmemmove_chk(*to, *from, count, _?): peeks(from, 4 * count);
  writes(to, 4 * count)
wmemset | __wmemset_chk(*to, letter, count, _?): writes(to, 4 * count)
mbstowcs | __mbstowcs_chk(*to, *from, size, _?): then writes(to, 4 * min(result + 1, size))
wcstombs | __wcstombs_chk(*to, *from, size, _?): then writes(to, result)

# Streams.
fopen | fopen64 | popen(*name, *mode): reads_string(name); reads_string(mode)
fputs | fputs_unlocked(*text, *stream): reads_string(text)
fputws(*text, *stream): reads_wide(text)
fwrite | fwrite_unlocked(*from, size, count, *stream): reads(from, size * count)
fread | fread_unlocked(*to, size, count, *stream): then writes(to, size * result)
__fread_chk | __fread_unlocked_chk(*to, room, size, count, *stream): then writes(to, size * result)
fgets | fgets_unlocked | __fgets_chk | __fgets_unlocked_chk(*to, size, _, _?): then writes_string(result)
fgetws | __fgetws_chk(*to, size, _, _?): then writes_wide(result)
getline | getdelim | __getdelim(*line, *size, _, _?): reads(line, 8);
  then writes(line, 8); writes(size, 8) if result >= 0; writes(long(line), result + 1)
fputc | putc | fputc_unlocked | putc_unlocked | ungetc(letter, *stream)
fgetc | getc | fgetc_unlocked | getc_unlocked | fflush | fclose | feof | ferror | fileno(*stream)

printf | vprintf(*format, ...): prints(format)
fprintf | vfprintf | dprintf | vdprintf | syslog | vsyslog | __printf_chk | __vprintf_chk(_, *format, ...): prints(format)
__fprintf_chk | __vfprintf_chk | __dprintf_chk | __vdprintf_chk | __syslog_chk | __vsyslog_chk(_, level, *format, ...):
  prints(format)
sprintf | vsprintf(*to, *format, ...): prints(format); then writes(to, result + 1)
__sprintf_chk | __vsprintf_chk(*to, level, room, *format, ...): prints(format); then writes(to, result + 1)
snprintf | vsnprintf(*to, size, *format, ...): prints(format); then writes(to, min(result + 1, size))
__snprintf_chk | __vsnprintf_chk(*to, size, level, room, *format, ...): prints(format);
  then writes(to, min(result + 1, size))
asprintf | vasprintf(*text, *format, ...): prints(format); then writes(text, 8) if result >= 0
__asprintf_chk | __vasprintf_chk(*text, level, *format, ...): prints(format); then writes(text, 8) if result >= 0
wprintf | vwprintf(*format, ...): prints_wide(format)
fwprintf | vfwprintf | __wprintf_chk | __vwprintf_chk(_, *format, ...): prints_wide(format)
__fwprintf_chk | __vfwprintf_chk(*stream, level, *format, ...): prints_wide(format)
swprintf | vswprintf(*to, size, *format, ...): prints_wide(format); then writes(to, 4 * result + 4)
__swprintf_chk | __vswprintf_chk(*to, size, level, room, *format, ...): prints_wide(format);
  then writes(to, 4 * result + 4)

scanf | vscanf | __isoc*_scanf | __isoc*_vscanf(*format, ...): then scans(format)
fscanf | vfscanf | __isoc*_fscanf | __isoc*_vfscanf(*stream, *format, ...): then scans(format)
sscanf | vsscanf | __isoc*_sscanf | __isoc*_vsscanf(*text, *format, ...): reads_string(text); then scans(format)
wscanf | vwscanf | __isoc*_wscanf | __isoc*_vwscanf(*format, ...): then scans_wide(format)
fwscanf | vfwscanf | __isoc*_fwscanf | __isoc*_vfwscanf(*stream, *format, ...): then scans_wide(format)
swscanf | vswscanf | __isoc*_swscanf | __isoc*_vswscanf(*text, *format, ...): reads_wide(text); then scans_wide(format)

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

# libstdc++: the nodes of std::map and std::set, which start with a colour, its padding and three links.
_ZSt18_Rb_tree_*crementP*St18_Rb_tree_node_base(*node): peeks(node, 32)
_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_(left, *node, *parent, *header): writes(node, 4);
  writes(node + 8, 24); writes(parent + 24 - 8 * left, 8)
_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_(*node, *header): peeks(node, 32); peeks(header, 32)
# The nodes of std::list, which start with the next and the previous.
_ZNSt8__detail15_List_node_base7_M_hookEPS0_(*node, *next): writes(node, 16); writes(next + 8, 8);
  writes(long(next + 8), 8)
_ZNSt8__detail15_List_node_base9_M_unhookEv(*node): reads(node, 16); writes(long(node) + 8, 8); writes(long(node + 8), 8)
_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(*next, *first, *last): writes(next + 8, 8) if next != last;
  writes(first + 8, 8) if next != last; writes(last + 8, 8) if next != last
_ZNSt8__detail15_List_node_base10_M_reverseEv(*header): writes(header, 16)
_ZNSt8__detail15_List_node_base4swapERS0_S1_(*left, *right): reads(left, 16); reads(right, 16)
# std::hash of a string, and writing to a stream, which may be one that only copies.
_ZSt11_Hash_bytesPKvmm(*bytes, size, seed): reads(bytes, size)
_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l | _ZNSo5writeEPKcl(_, *text, size):
  peeks(text, size)
# The count of an exception's owners lies 128 bytes before it. The last owner runs the destructor.
_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv | _ZNSt15__exception_ptr13exception_ptrD*Ev(*owner):
  synchronizes_at(long(owner) - 128)
__cxa_end_catch(): synchronizes_at(caught_exception() - 128)
# promise::set_value_at_thread_exit. The state's status word is stored by the library.
_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv(*task): releases_at_exit(long(task + 16) + 16)

# zlib.
adler32 | adler32_z | crc32 | crc32_z(sum, *bytes, size): reads(bytes, size)
compress | compress2(*to, *to_size, *from, size, _?): reads(to_size, 8); peeks(from, size);
  then writes(to_size, 8); writes(to, long(to_size)) if result == 0
uncompress(*to, *to_size, *from, size): reads(to_size, 8); peeks(from, size);
  then writes(to_size, 8); writes(to, long(to_size)) if result == 0
uncompress2(*to, *to_size, *from, *size): reads(to_size, 8); reads(size, 8);
  then reads(from, long(size)) if result == 0; writes(to_size, 8); writes(to, long(to_size)) if result == 0

# OpenMP. The runtime learns of regions, barriers and tasks through the tool interface. That tells of an unlock only
# after another thread may have the lock, so locks are here.
__kmpc_fork_call | __kmpc_fork_teams(...)
omp_init_lock | omp_init_nest_lock(*lock): writes(lock, 8)
omp_set_lock | omp_set_nest_lock(*lock): then acquires(lock)
omp_test_lock | omp_test_nest_lock(*lock): then acquires(lock) if result
omp_unset_lock | omp_unset_nest_lock(*lock): releases(lock)
__kmpc_critical | __kmpc_critical_with_hint(_, _, *lock, _?): then acquires(lock)
__kmpc_end_critical | __kmpc_end_reduce | __kmpc_end_reduce_nowait(_, _, *lock): releases(lock)
__kmpc_reduce | __kmpc_reduce_nowait(_, _, _, _, _, _, *lock): synchronizes_at(lock)
__kmpc_ordered | __kmpc_end_ordered | __kmpc_doacross_* | __kmpc_flush | __kmpc_taskred_* | __kmpc_task_reduction_*:
  synchronizes(openmp)
__kmpc_omp_task_alloc(_, _, _, size, shared_size, _): then renews(result, size); renews(long(result), shared_size)
__kmpc_alloc(_, size, _): then renews(result, size)
omp_alloc(size, _): then renews(result, size)

# oneTBB. Its headers count finished tasks down in the second word of a wait context, which the library watches.
_ZN3tbb6detail2r116execute_and_waitE*(_, _, *wait, _): synchronizes(tbb, wait + 8)
_ZN3tbb6detail2r14waitERNS0_2d112wait_context*(*wait, _): synchronizes(tbb, wait + 8)
_ZN3tbb6detail2r18allocateE*(_, size, _?): then renews(result, size)
_ZN3tbb6detail2r122cache_aligned_allocateEm | _ZN3tbb6detail2r115allocate_memoryEm | scalable_malloc |
  scalable_aligned_malloc(size, _?): then renews(result, size)
_ZN3tbb6detail2r1*deallocate* | _ZN3tbb6detail2r114execution_slot* | _ZN3tbb6detail2r115max_concurrency* |
  _ZN3tbb6detail2r115current_context* | _ZN3tbb6detail2r128is_group_execution_cancelled* | _ZN3tbb6detail2r1*itt_*
_ZN3tbb6detail2r1*: synchronizes(tbb)

# GLib. Reference counts, slices, thread pools and main loops reach into most of it, so what is not known to be
# simple synchronises.
g_mutex_lock | g_rw_lock_reader_lock | g_rw_lock_writer_lock | g_bit_lock | g_pointer_bit_lock(*lock, _?):
  then acquires(lock)
g_mutex_trylock | g_rw_lock_reader_trylock | g_rw_lock_writer_trylock | g_bit_trylock |
  g_pointer_bit_trylock(*lock, _?): then acquires(lock) if result
g_mutex_unlock | g_rw_lock_reader_unlock | g_rw_lock_writer_unlock | g_bit_unlock | g_pointer_bit_unlock(*lock, _?):
  releases(lock)
g_cond_wait | g_cond_wait_until(_, *lock, _?): releases(lock); then acquires(lock)
g_once_init_enter | g_once_init_enter_pointer(*place): then acquires(place)
g_once_init_leave | g_once_init_leave_pointer | g_once_impl(*place, _, _?): synchronizes_at(place)
g_async_queue_push* | g_async_queue_*pop* | g_async_queue_*lock(*queue, ...): synchronizes_at(queue)
g_slice_alloc | g_slice_alloc0(size): then renews(result, size)
g_malloc* | g_realloc* | g_try_malloc* | g_free | g_strdup* | g_strcmp0 | g_str_* | g_ascii_* | g_utf8_* | g_print* |
  g_snprintf | g_usleep | g_thread_yield | g_get_monotonic_time | g_get_real_time | g_cond_* | g_rec_mutex_*
g_*: synchronizes(glib)
)contracts"
