R"contracts(# The C library's files and folders.
version 1

open | open64 | __open_2 | __open64_2 | creat | creat64 | access | euidaccess | eaccess | mkdir | mkfifo | mknod |
  chmod |
  lchmod | chown | lchown | truncate | truncate64 | pathconf | ftok(*path, _, ...): then reads_path(path)
openat | openat64 | __openat_2 | __openat64_2 | unlinkat | mkdirat | mkfifoat | mknodat | faccessat | fchmodat |
  fchownat |
  inotify_add_watch(folder, *path, _, ...): then reads_path(path)
unlink | remove | rmdir | chdir | chroot | opendir | canonicalize_file_name(*path): then reads_path(path)
rename | link | symlink(*from, *to): then reads_path(from); reads_path(to)
renameat | renameat2 | linkat(from_folder, *from, to_folder, *to, _?): then reads_path(from); reads_path(to)
symlinkat(*from, folder, *to): then reads_path(from); reads_path(to)
memfd_create | shm_open | shm_unlink(*name, ...): then reads_path(name)

# A link may be read over its own name.
readlink | __readlink_chk(*path, *to, size, _?): then reads_path(path) if path != to; writes(to, result)
readlinkat | __readlinkat_chk(folder, *path, *to, size, _?): then reads_path(path) if path != to; writes(to, result)
realpath | __realpath_chk(*path, *to, _?): reads_string(path); then writes_string(to) if result
getcwd | __getcwd_chk(*to, size, _?): then writes_string(to) if result

# The forms with a version first are what the headers called before glibc 2.33.
define sizeof.stat = 144
define sizeof.statx = 256
define sizeof.statfs = 120
define sizeof.statvfs = 112
stat | stat64 | lstat | lstat64(*path, *status): then reads_path(path); writes(status, sizeof.stat) if result == 0
fstat | fstat64(file, *status): then writes(status, sizeof.stat) if result == 0
fstatat | fstatat64(folder, *path, *status, flags): then reads_path(path); writes(status, sizeof.stat) if result == 0
__xstat | __xstat64 | __lxstat | __lxstat64(version, *path, *status): then reads_path(path);
  writes(status, sizeof.stat) if result == 0
__fxstat | __fxstat64(version, file, *status): then writes(status, sizeof.stat) if result == 0
__fxstatat | __fxstatat64(version, folder, *path, *status, flags): then reads_path(path);
  writes(status, sizeof.stat) if result == 0
statx(folder, *path, flags, mask, *status): then reads_path(path); writes(status, sizeof.statx) if result == 0
statfs | statfs64(*path, *status): then reads_path(path); writes(status, sizeof.statfs) if result == 0
fstatfs | fstatfs64(file, *status): then writes(status, sizeof.statfs) if result == 0
statvfs | statvfs64(*path, *status): then reads_path(path); writes(status, sizeof.statvfs) if result == 0
fstatvfs | fstatvfs64(file, *status): then writes(status, sizeof.statvfs) if result == 0

# With UTIME_NOW or UTIME_OMIT, which are no count of nanoseconds, the seconds may be unset.
define reads_file_time(*time): reads(time + 8, 8); reads(time, 8) if long(time + 8) < 1000000000
utime(*path, *times): reads(times, 16); then reads_path(path)
utimes | lutimes(*path, *times): reads(times, 2 * sizeof.timeval); then reads_path(path)
futimes(file, *times): reads(times, 2 * sizeof.timeval)
utimensat(folder, *path, *times, flags): then reads_path(path);
  reads_file_time(times) for 2 by sizeof.timespec if result == 0
futimens(file, *times): then reads_file_time(times) for 2 by sizeof.timespec if result == 0

# With a size of zero, these only tell the size.
getxattr | lgetxattr(*path, *name, *value, size): then reads_path(path); reads_path(name); writes(value, result) if size
fgetxattr(file, *name, *value, size): then reads_path(name); writes(value, result) if size
listxattr | llistxattr(*path, *list, size): then reads_path(path); writes(list, result) if size
flistxattr(file, *list, size): then writes(list, result) if size
setxattr | lsetxattr(*path, *name, *value, size, flags): reads(value, size); then reads_path(path); reads_path(name)
fsetxattr(file, *name, *value, size, flags): reads(value, size); then reads_path(name)
removexattr | lremovexattr(*path, *name): then reads_path(path); reads_path(name)

define file_handle.f_handle = 8
define MAX_HANDLE_SZ = 128
define reads_handle(*handle): reads(handle, file_handle.f_handle + min(int(handle), MAX_HANDLE_SZ))
name_to_handle_at(folder, *path, @handle, *mount, flags): reads(handle, 4); then reads_path(path);
  writes(handle, file_handle.f_handle + int(handle)) if result == 0; writes(mount, 4) if result == 0
open_by_handle_at(mount, *handle, flags): reads_handle(handle)

# Temporary files. Without a buffer, tmpnam has one of its own.
mkstemp | mkstemp64 | mkostemp | mkostemp64 | mkstemps | mkstemps64 | mkostemps | mkostemps64 | mkdtemp |
  mktemp(*pattern, _?, _?): reads_string(pattern); then writes_string(pattern)
tmpnam | tmpnam_r(*to): then writes_string(result)
tempnam(*folder, *prefix): reads_string(folder); reads_string(prefix)

# Folders.
define dirent.d_name = 19
readdir_r | readdir64_r(*folder, *entry, *found): writes(found, 8);
  then writes(entry, dirent.d_name + length(entry + dirent.d_name) + 1) if result == 0 and long(found)
scandir | scandir64(*path, *list, _, _): then reads_path(path); writes(list, 8) if result >= 0
getdents64(folder, *to, size): then writes(to, result)

define GLOB_DOOFFS = 8
define GLOB_APPEND = 32
define glob_t.gl_pathv = 8
define glob_t.gl_offs = 16
define glob_t.gl_flags = 24
glob | glob64(*pattern, flags, _, @found): reads_string(pattern); reads(found, glob_t.gl_offs) if flags & GLOB_APPEND;
  reads(found + glob_t.gl_offs, 8) if flags & GLOB_DOOFFS; then writes(found, glob_t.gl_flags + 4) if result == 0
globfree | globfree64(*found): reads(found + glob_t.gl_pathv, 8)
define sizeof.wordexp_t = 24
wordexp(*text, @words, flags): reads_string(text); then writes(words, sizeof.wordexp_t) if result == 0

define sizeof.mntent = 40
setmntent(*path, *mode): reads_string(path); reads_string(mode)
getmntent(*stream): then writes(result, sizeof.mntent)
getmntent_r(*stream, *entry, *buffer, size): writes(buffer, size); then writes(result, sizeof.mntent)
)contracts"
