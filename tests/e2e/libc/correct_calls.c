// Calls that set only what the function uses, and give no more room than it needs, are not reported.
// RUN: rm -rf %t.folder && mkdir %t.folder && cd %t.folder
// RUN: %cc -O0 -D_GNU_SOURCE %s -o %t -lm && %t
// RUN: %cc -O2 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 %s -o %t -lm && %t
#include <assert.h>

#include "Inputs/probes.h"

static int compare_first_bytes(const void* left, const void* right) { return *(char*)left - *(char*)right; }

static void strings(void) {
  char** end = UNSET(char*);
  assert(strtol(copy_of("0x1fg", 5), end, 0) == 31 && **end == 'g');
  assert(strtoul(copy_of("0789", 3), NULL, 0) == 7);
  assert(strtol(unset(1), NULL, 1) == 0 && errno == EINVAL);
  assert(strtod(copy_of("1e3;", 4), end) == 1000 && wcstol(copy_of(L" -12x", 20), NULL, 10) == -12);
  assert(strtok_r(TEXT("a b"), " ", end) != NULL && *strtok_r(NULL, " ", end) == 'b');
  assert(strerror_r(ENOENT, unset(1), 1) != NULL && *strerror_r(12345, unset(4), 4) == 'U');
  char* joined = strcpy(unset(5), "ab");
  assert(strcmp(strncat(joined, copy_of("cd", 2), 2), "abcd") == 0);

  regex_t* compiled = UNSET(regex_t);
  regmatch_t* span = VALUE(regmatch_t, 1, 3);
  assert(regcomp(compiled, "b+", REG_EXTENDED) == 0 && regexec(compiled, TEXT("abbc"), 1, span, REG_STARTEND) == 0);
  regfree(compiled);
  assert(regcomp(compiled, "b", REG_NOSUB) == 0 && regexec(compiled, TEXT("abc"), 9, unset(1), 0) == 0);
  assert(regerror(REG_NOMATCH, compiled, unset(3), 3) > 3);
  regfree(compiled);

  char* padded = unset(8);
  padded[0] = 2, padded[4] = 1;
  qsort(padded, 2, 4, compare_first_bytes);
  assert(padded[0] == 1);
}

static void encodings(void) {
  assert(setlocale(LC_CTYPE, "C.UTF-8") != NULL);
  mbstate_t* state = VALUE(mbstate_t, 0);
  assert(mbrtowc(UNSET(wchar_t), copy_of("\xc3\xa9", 2), 2, state) == 2 && wcrtomb(unset(2), 0xe9, state) == 2);
  assert(mbstowcs(unset(8), TEXT("\xc3\xa9"), 2) == 1 && mbstowcs(unset(8), copy_of("ab", 2), 2) == 2);
  assert(wcstombs(unset(3), TEXT(L"\xe9"), 3) == 2 && wcstombs(NULL, TEXT(L"ab"), 0) == 2);
  assert(mbsrtowcs(unset(12), VALUE(const char*, TEXT("ab")), 3, state) == 2);
  assert(mbsnrtowcs(unset(8), VALUE(const char*, copy_of("ab", 2)), 2, 2, state) == 2);
  assert(mbsnrtowcs(NULL, VALUE(const char*, copy_of("ab", 2)), 2, 0, state) == 2);
  assert(wcsnrtombs(unset(2), VALUE(const wchar_t*, copy_of(L"ab", 8)), 2, 2, state) == 2);
  assert(mbsrtowcs(unset(12), VALUE(const char*, TEXT("a\xff")), 3, state) == (size_t)-1);

  iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
  assert(iconv(converter, VALUE(char*, copy_of("ab", 2)), VALUE(size_t, 2), VALUE(char*, unset(8)), VALUE(size_t, 8)) ==
         0);
  assert(iconv(converter, VALUE(char*, NULL), UNSET(size_t), NULL, NULL) == 0);
  iconv_close(converter);
}

static void calendar(void) {
  struct tm* parts = UNSET(struct tm);
  assert(strptime(TEXT("2020-02-03 04:05:06"), "%F %T", parts) != NULL && timegm(parts) == 1580702706);
  parts = UNSET(struct tm);
  parts->tm_sec = parts->tm_min = parts->tm_hour = parts->tm_mon = parts->tm_isdst = 0;
  parts->tm_mday = 1, parts->tm_year = 100;
  assert(mktime(parts) != -1 && asctime_r(parts, unset(26)) != NULL);
  parts = UNSET(struct tm);
  parts->tm_year = 100;
  assert(strftime(unset(5), 5, "%Y", parts) == 4);
  assert(nanosleep(VALUE(struct timespec, 0, 1), unset(1)) == 0);

  struct sigevent* event = UNSET(struct sigevent);
  timer_t* timer = UNSET(timer_t);
  event->sigev_notify = SIGEV_NONE;
  assert(timer_create(CLOCK_MONOTONIC, event, timer) == 0 && timer_gettime(*timer, UNSET(struct itimerspec)) == 0);
  timer_delete(*timer);
}

static void signals(void) {
  struct sigaction* action = UNSET(struct sigaction);
  action->sa_handler = SIG_IGN, action->sa_flags = 0;
  sigemptyset(&action->sa_mask);
  struct sigaction* before = UNSET(struct sigaction);
  assert(sigaction(SIGUSR1, action, before) == 0 && sigaction(SIGUSR1, before, NULL) == 0);
  sigset_t* set = UNSET(sigset_t);
  assert(sigprocmask(SIG_BLOCK, NULL, set) == 0 && sigaddset(set, SIGUSR2) == 0 && sigismember(set, SIGUSR2));
  stack_t* stack = UNSET(stack_t);
  stack->ss_flags = SS_DISABLE;
  assert(sigaltstack(stack, NULL) == 0);
}

static void sockets(void) {
  int* ends = unset(8);
  assert(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
  struct sockaddr_un* name = UNSET(struct sockaddr_un);
  name->sun_family = AF_UNIX;
  strcpy(name->sun_path, "socket");
  unlink("socket");
  assert(bind(ends[0], (struct sockaddr*)name, sizeof *name) == 0);
  assert(getsockname(ends[0], unset(4), VALUE(socklen_t, 4)) == 0);
  assert(getsockopt(ends[0], SOL_SOCKET, SO_TYPE, UNSET(int), VALUE(socklen_t, 64)) == 0);

  // A descriptor travels with padding behind it.
  struct msghdr* message = UNSET(struct msghdr);
  message->msg_name = NULL;
  message->msg_iov = VALUE(struct iovec, TEXT("x"), 2), message->msg_iovlen = 1;
  message->msg_control = unset(CMSG_SPACE(4)), message->msg_controllen = CMSG_SPACE(4);
  *CMSG_FIRSTHDR(message) = (struct cmsghdr){CMSG_LEN(4), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(CMSG_FIRSTHDR(message)), ends, 4);
  assert(sendmsg(ends[1], message, 0) == 2);

  struct pollfd* entries = unset(2 * sizeof *entries);
  entries[0].fd = -1, entries[1].fd = ends[0], entries[1].events = POLLIN;
  assert(poll(entries, 2, 0) == 1 && entries[0].revents == 0);
  fd_set* readable = UNSET(fd_set);
  FD_ZERO(readable);
  FD_SET(ends[0], readable);
  assert(select(ends[0] + 1, readable, NULL, NULL, NULL) == 1);
  const int epoll = epoll_create1(0);
  struct epoll_event* event = UNSET(struct epoll_event);
  event->events = EPOLLIN, event->data.fd = 0;
  assert(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], event) == 0);
  assert(epoll_ctl(epoll, EPOLL_CTL_DEL, ends[0], UNSET(struct epoll_event)) == 0);
  int* waiting = UNSET(int);
  assert(ioctl(ends[0], FIONREAD, waiting) == 0 && *waiting == 2);

  struct mmsghdr* received = UNSET(struct mmsghdr);
  received->msg_hdr.msg_name = received->msg_hdr.msg_control = NULL;
  received->msg_hdr.msg_iov = VALUE(struct iovec, unset(1), 1), received->msg_hdr.msg_iovlen = 1;
  assert(recvmmsg(ends[0], received, 1, MSG_TRUNC, NULL) == 1 && received->msg_len == 2);

  struct ifreq* interface = UNSET(struct ifreq);
  strcpy(interface->ifr_name, "lo");
  assert(ioctl(ends[0], SIOCGIFINDEX, interface) != 0 || interface->ifr_ifindex > 0);

  struct sockaddr_in* address = UNSET(struct sockaddr_in);
  address->sin_family = AF_INET;
  assert(inet_pton(AF_INET, TEXT("127.0.0.1"), &address->sin_addr) == 1);
  assert(getnameinfo((struct sockaddr*)address, sizeof *address, unset(10), 10, NULL, 0, NI_NUMERICHOST) == 0);
  assert(ether_ntoa_r(ether_aton_r(TEXT("1:2:3:4:5:6"), unset(6)), unset(12)) != NULL);
}

static void files(void) {
  const int file = mkstemp(TEXT("fileXXXXXX"));
  struct flock* lock = UNSET(struct flock);
  lock->l_type = F_WRLCK, lock->l_whence = SEEK_SET, lock->l_start = lock->l_len = 0;
  assert(fcntl(file, F_SETLK, lock) == 0 && fcntl(file, F_GETLK, lock) == 0 && fcntl(file, F_SETFD, 1) == 0);
  struct timespec* times = unset(2 * sizeof *times);
  times[0].tv_nsec = UTIME_OMIT, times[1].tv_nsec = UTIME_NOW;
  assert(futimens(file, times) == 0);
  assert(fstatfs(file, UNSET(struct statfs)) == 0 && statvfs(".", UNSET(struct statvfs)) == 0);
  char* link = strcpy(unset(16), "link");
  unlink(link);
  assert(symlink("a longer name", link) == 0 && readlink(link, link, 16) == 13);
  void* unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert(access(unreadable, F_OK) == -1 && errno == EFAULT);

  glob_t* found = UNSET(glob_t);
  assert(glob("none*", 0, NULL, found) == GLOB_NOMATCH && glob("file*", GLOB_APPEND, NULL, found) == 0);
  globfree(found);
  FILE* stream = fmemopen(unset(4), 4, "w+");
  fpos_t* position = UNSET(fpos_t);
  assert(setvbuf(stream, unset(1), _IONBF, 99) == 0 && fgetpos(stream, position) == 0 &&
         fsetpos(stream, position) == 0);
  fclose(stream);
}

static void processes(void) {
  pid_t* child = UNSET(pid_t);
  char* words[] = {TEXT("true"), NULL};
  assert(posix_spawnp(child, "true", NULL, NULL, copy_of(words, sizeof words), NULL) == 0 && wait(NULL) == *child);
  assert(getgroups(0, unset(1)) >= 0 && confstr(_CS_PATH, unset(2), 2) > 2 && prctl(PR_GET_NAME, unset(16)) == 0);
  struct passwd** user = UNSET(struct passwd*);
  assert(getpwuid_r(0, UNSET(struct passwd), unset(1024), 1024, user) == 0 && (*user)->pw_name[0] != 0);
  assert(getpwnam_r("root", unset(sizeof **user), unset(2), 2, user) == ERANGE && *user == NULL);
  getgrouplist("root", 0, unset(1), VALUE(int, 0));
  assert(frexp(*VALUE(double, 8), UNSET(int)) == 0.5 && modfl(*VALUE(long double, 1.5), UNSET(long double)) == 0.5);

  // Only the hook tells that the kernel has written what happens to be there already.
  char* directory = unset(4096);
  __sanitizer_syscall_pre_getcwd(directory, 4096);
  __sanitizer_syscall_post_getcwd(2, directory, 4096);
  const int nowhere = open("/dev/null", O_WRONLY);
  assert(write(nowhere, directory, 2) == 2);
}

int main(void) {
  strings();
  encodings();
  calendar();
  signals();
  sockets();
  files();
  processes();
}
