// Each of these calls gets one kind of finding.
// RUN: %cc -O0 -fno-builtin -w -D_GNU_SOURCE %s -o %t -lm && %status 66 %t 2>%t.log | FileCheck %s
// CHECK: {{^}}all were found
#include "Inputs/probes.h"

static const char* wanted;
static int found, failures;

void __sanitizer_report_error_summary(const char* summary) { strstr(summary, wanted) ? ++found : ++failures; }

#define EXPECT(kind, ...)                                                    \
  do {                                                                       \
    const int before = failures;                                             \
    wanted = kind, found = 0;                                                \
    __VA_ARGS__;                                                             \
    if (found == 0) ++failures;                                              \
    if (failures != before) printf("not just %s: %s\n", kind, #__VA_ARGS__); \
  } while (0)
#define OVERFLOWS(...) EXPECT("heap-buffer-overflow", __VA_ARGS__)
#define READS_FREED(...) EXPECT("heap-use-after-free", __VA_ARGS__)
#define READS_UNSET(...) EXPECT("use-of-uninitialized-value", __VA_ARGS__)
#define OVERLAPS(...) EXPECT("memcpy-param-overlap", __VA_ARGS__)

static void* freed(void* block) { return free(block), block; }

// A zeroed structure in which one field is unset.
static void* with_gap(size_t size, size_t offset, size_t gap) {
  char* bytes = unset(size);
  memset(bytes, 0, offset);
  memset(bytes + offset + gap, 0, size - offset - gap);
  return bytes;
}

#define FREED(literal) freed(TEXT(literal))
#define SHORT(Type) unset(sizeof(Type) - 1)
#define WITHOUT(Type, field) ((Type*)with_gap(sizeof(Type), offsetof(Type, field), sizeof((Type*)0)->field))

static int compare_nothing(const void* left, const void* right) { return 0; }

static void strings(void) {
  char* text = strcpy(unset(32), "abcdef");
  OVERLAPS(strcat(text, text + 6));
  READS_FREED(strtoimax(FREED("12"), NULL, 16));
  OVERFLOWS(strtoul(copy_of("0xff", 4), NULL, 0));
  OVERFLOWS(strtod(TEXT("1"), SHORT(char*)));
  READS_FREED(wcstod(FREED(L"1"), NULL));
  READS_UNSET(rand_r(UNSET(unsigned)));
  OVERFLOWS(strerror_r(12345, unset(8), 16));
  READS_FREED(setlocale(LC_TIME, FREED("C")));
  READS_FREED(fnmatch("a*", FREED("ab"), 0));
  OVERFLOWS(qsort(memset(unset(7), 0, 7), 2, 4, compare_nothing));
  regex_t compiled;
  READS_FREED(regcomp(&compiled, FREED("a"), 0));
  OVERFLOWS(regexec(&compiled, "a", 2, UNSET(regmatch_t), 0));
  regfree(&compiled);
  OVERFLOWS(mbrtowc(SHORT(wchar_t), "a", 1, NULL));
  READS_FREED(mbstowcs(NULL, FREED("ab"), 0));
  OVERFLOWS(mbsrtowcs(unset(8), VALUE(const char*, "ab"), 3, NULL));
  OVERFLOWS(wcsrtombs(unset(2), VALUE(const wchar_t*, L"ab"), 3, NULL));
  OVERFLOWS(wcsxfrm(unset(8), L"ab", 3));
  iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
  OVERFLOWS(iconv(converter, VALUE(char*, "ab"), VALUE(size_t, 2), VALUE(char*, unset(7)), VALUE(size_t, 8)));
  iconv_close(converter);
  OVERFLOWS(frexp(8, SHORT(int)));
  OVERFLOWS(sincos(1, UNSET(double), SHORT(double)));
  OVERFLOWS(gcvt(1.25, 5, unset(4)));
}

static void time_and_signals(void) {
  READS_UNSET(asctime(WITHOUT(struct tm, tm_wday)));
  OVERFLOWS(ctime_r(VALUE(time_t, 0), unset(25)));
  READS_FREED(localtime(freed(VALUE(time_t, 0))));
  OVERFLOWS(strptime("12", "%H", SHORT(struct tm)));
  READS_UNSET(clock_nanosleep(-99, 0, WITHOUT(struct timespec, tv_nsec), NULL));
  READS_UNSET(setitimer(-1, WITHOUT(struct itimerval, it_interval), NULL));
  OVERFLOWS(getitimer(ITIMER_REAL, SHORT(struct itimerval)));
  OVERFLOWS(times(SHORT(struct tms)));
  READS_UNSET(sigaction(SIGUSR1, WITHOUT(struct sigaction, sa_mask), NULL));
  READS_UNSET(sigaddset(UNSET(sigset_t), SIGINT));
  READS_UNSET(sigprocmask(SIG_UNBLOCK, UNSET(sigset_t), NULL));
  READS_UNSET(sigaltstack(WITHOUT(stack_t, ss_flags), NULL));
}

static void descriptors(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  struct sockaddr_in* address = WITHOUT(struct sockaddr_in, sin_port);
  address->sin_family = AF_INET;
  READS_UNSET(bind(-1, address, sizeof *address));
  READS_UNSET(setsockopt(ends[0], SOL_SOCKET, SO_KEEPALIVE, UNSET(int), sizeof(int)));
  READS_UNSET(accept(-1, UNSET(struct sockaddr), UNSET(socklen_t)));
  READS_UNSET(sendmsg(-1, WITHOUT(struct msghdr, msg_controllen), 0));
  READS_UNSET(recvmsg(-1, WITHOUT(struct msghdr, msg_iovlen), 0));
  struct mmsghdr messages[2] = {{.msg_hdr = {.msg_iov = VALUE(struct iovec, "ab", 2), .msg_iovlen = 1}},
                                {.msg_hdr = {.msg_iov = VALUE(struct iovec, unset(2), 2), .msg_iovlen = 1}}};
  READS_UNSET(sendmmsg(ends[1], messages, 2, 0));
  messages[0].msg_hdr.msg_iov = VALUE(struct iovec, unset(2), 2);
  messages[1].msg_hdr.msg_iov = VALUE(struct iovec, unset(1), 2);
  OVERFLOWS(recvmmsg(ends[0], messages, 2, 0, NULL));
  READS_UNSET(poll(WITHOUT(struct pollfd, events), 1, 0));
  READS_UNSET(select(1, UNSET(fd_set), NULL, NULL, VALUE(struct timeval, 0)));
  READS_UNSET(epoll_ctl(-1, EPOLL_CTL_ADD, 0, WITHOUT(struct epoll_event, events)));
  READS_UNSET(fcntl(-1, F_SETLK, WITHOUT(struct flock, l_len)));
  READS_UNSET(ioctl(ends[0], FIONBIO, UNSET(int)));
  OVERFLOWS(ioctl(ends[0], *VALUE(int, FIONREAD), SHORT(int)));
  READS_UNSET(__sanitizer_syscall_pre_write(ends[0], unset(2), 2));
  OVERFLOWS(__sanitizer_syscall_post_read(3, ends[0], unset(2), 3));
  READS_FREED(__sanitizer_syscall_pre_openat(AT_FDCWD, FREED("name"), 0, 0));
}

static void files_and_databases(void) {
  OVERFLOWS(statfs(".", SHORT(struct statfs)));
  READS_FREED(statvfs(FREED("."), UNSET(struct statvfs)));
  OVERFLOWS(readlinkat(AT_FDCWD, "/proc/self/root", unset(0), 8));
  READS_FREED(glob(FREED("/none*"), 0, NULL, UNSET(glob_t)));
  READS_FREED(fdopen(-1, FREED("r")));
  READS_FREED(getpwnam(FREED("root")));
  OVERFLOWS(getgrgid_r(0, UNSET(struct group), unset(1020), 1024, UNSET(struct group*)));
  OVERFLOWS(getpwuid_r(0, SHORT(struct passwd), unset(1024), 1024, UNSET(struct passwd*)));
  struct addrinfo* hints = WITHOUT(struct addrinfo, ai_protocol);
  hints->ai_flags = AI_NUMERICHOST;
  READS_UNSET(getaddrinfo("no number", NULL, hints, UNSET(struct addrinfo*)));
  OVERFLOWS(inet_pton(AF_INET6, "::1", UNSET(struct in_addr)));
  READS_UNSET(inet_ntop(AF_INET, UNSET(struct in_addr), unset(16), 16));
  READS_FREED(if_nametoindex(FREED("lo")));
}

static void processes(void) {
  READS_FREED(execv("/none", (char*[]){"name", FREED("word"), NULL}));
  READS_FREED(dlopen(FREED("/none"), RTLD_NOW));
  OVERFLOWS(dladdr(processes, SHORT(Dl_info)));
  OVERFLOWS(getrlimit(RLIMIT_NOFILE, SHORT(struct rlimit)));
  READS_UNSET(setrlimit(-1, WITHOUT(struct rlimit, rlim_max)));
  OVERFLOWS(getresuid(UNSET(uid_t), UNSET(uid_t), SHORT(uid_t)));
  OVERFLOWS(sched_getaffinity(0, sizeof(cpu_set_t), SHORT(cpu_set_t)));
  OVERFLOWS(prctl(PR_GET_NAME, unset(15)));
  OVERFLOWS(confstr(_CS_PATH, unset(2), 4));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  OVERFLOWS(pthread_attr_getstacksize(&attributes, SHORT(size_t)));
}

int main(void) {
  strings();
  time_and_signals();
  descriptors();
  files_and_databases();
  processes();
  if (failures == 0) puts("all were found");
}
