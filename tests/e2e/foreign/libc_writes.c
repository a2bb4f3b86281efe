// A contract initialises exactly the bytes that its function writes, and correct calls give no finding.
// RUN: %cc -O0 -w %s -o %t && %t
// RUN: %cc -O1 -w -D_FORTIFY_SOURCE=2 %s -o %t && %t
#define _GNU_SOURCE
#include <errno.h>
#include <sanitizer/msan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

enum { kRoom = 256 };
static char* out;
static const char* volatile word = "omnisan";
static const wchar_t* volatile wide = L"wide";

static void expect(long wanted, int line) {
  const long written = __msan_test_shadow(out, kRoom);
  if (written != wanted) exit((printf("line %d: %ld bytes are initialised, not %ld\n", line, written, wanted), 1));
  free(out);
}
#define WRITES(size, ...) (out = malloc(kRoom), (void)(__VA_ARGS__), expect(size, __LINE__))

static int print(const char* format, ...) {
  va_list list;
  va_start(list, format);
  const int size = vsnprintf(out, 100, format, list);
  va_end(list);
  return size;
}

static int scan(const char* text, const char* format, ...) {
  va_list list;
  va_start(list, format);
  const int count = vsscanf(text, format, list);
  va_end(list);
  return count;
}

static void strings(void) {
  WRITES(8, strcpy(out, word));
  WRITES(20, strncpy(out, word, 20));
  WRITES(11, strcpy(out, word), strncat(out, word, 3));
  WRITES(3, memccpy(out, word, 'n', 7));
  WRITES(20, wcscpy((wchar_t*)out, wide));
  WRITES(8, strtol(word, (char**)out, 10));
  // What lies behind a terminator, a match or a difference is not used.
  WRITES(8, strcpy(out, word), free(strdup(out)), memchr(out, 's', kRoom), strncmp(out, word, 99));
  WRITES(8, strcpy(out, word), memcmp(out, "omnibus, and more", 17) < 0 ? abort() : (void)0);
}

static void formats(void) {
  WRITES(11, sprintf(out, "%s %d", word, 42));
  WRITES(5, snprintf(out, 5, "%s", word));
  WRITES(20, swprintf((wchar_t*)out, 9, L"%ls", wide));
  char* unterminated = memcpy(malloc(3), "abc", 3);
  WRITES(4, snprintf(out, 9, "%2$.*1$s", 3, unterminated));
  WRITES(19, print("%Lg%g%d%d%d%d%d%%%c%.*s%p", 1.0L, 2.0, 1, 2, 3, 4, 5, 'c', 3, unterminated, (void*)0x1234));
  free(unterminated);
  WRITES(4, sscanf("7 x", "%d %d", out, out + 4));
  WRITES(0, sscanf("", "%d", out));
  WRITES(11, sscanf("1 2 3 4", "%lf %*d %hd %hhd", out, out + 8, out + 10));
  WRITES(8, sscanf("a]b-", "%[]ab]%n", out, out + 4));
  WRITES(6, scan("1 xy", "%2$f %1$2c", out + 4, out));
}

static void descriptors(void) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) != 0) abort();
  for (int count = 0; count < 5; ++count) write(ends[0], "line\n", 5);
  WRITES(5, read(ends[1], out, kRoom));
  WRITES(0, read(-1, out, kRoom));
  WRITES(5, readv(ends[1], (struct iovec[]){{out, 2}, {out + 2, 9}}, 2));
  WRITES(5, recvmsg(ends[1], &(struct msghdr){.msg_iov = &(struct iovec){out, 9}, .msg_iovlen = 1}, 0));
  WRITES(2, getsockname(ends[1], (struct sockaddr*)out, &(socklen_t){99}));
  WRITES(sizeof(struct stat), fstat(ends[1], (struct stat*)out));
  FILE* stream = fdopen(ends[1], "r");
  WRITES(6, fgets(out, 99, stream));
  WRITES(4, fread(out, 2, 2, stream));
  fclose(stream);
  // The kernel refuses a wild address, and so the check must not touch it.
  if (access((const char*)0x10000, F_OK) == 0 || errno != EFAULT) abort();
}

int main(void) {
  strings();
  formats();
  descriptors();
}
