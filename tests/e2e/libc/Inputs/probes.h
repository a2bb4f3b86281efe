// For tests that call many functions of the C library, each with blocks of exactly the size that it needs.
#pragma once

#include <arpa/inet.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <grp.h>
#include <iconv.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <mntent.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/ether.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <regex.h>
#include <sanitizer/linux_syscall_hooks.h>
#include <search.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wordexp.h>

static void* blocks[1024];  // so that none is a leak
static int block_count;

// The optimizer cannot tell its size or its contents.
__attribute__((noinline)) static void* unset(size_t size) {
  void* volatile block = malloc(size);
  return blocks[block_count++] = block;
}

static void* copy_of(const void* bytes, size_t size) { return memcpy(unset(size), bytes, size); }

#define UNSET(Type) ((Type*)unset(sizeof(Type)))
#define TEXT(literal) copy_of(literal, sizeof(literal))
#define VALUE(Type, ...) ((Type*)copy_of(&(Type){__VA_ARGS__}, sizeof(Type)))
