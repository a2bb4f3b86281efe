// A finding reaches the run and the exit status from a process in a hard place.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc %s -o hard
//
// Nobody reads these statuses.
// RUN: %status 66 %omnisan run sh -c './hard no-descriptors; true' 2>&1 | grep '^omnisan: 1 finding'
// RUN: %status 66 %omnisan run sh -c './hard no-room; true' 2>&1 | grep '^omnisan: 1 finding'
// RUN: %status 66 %omnisan run sh -c './hard refused; true' 2>&1 | grep '^omnisan: 1 finding'
// RUN: %status 66 %omnisan run sh -c 'OMNISAN_RUN_FOLDER=/out/of/sight ./hard; true' 2>&1 | grep '^omnisan: 1 finding'
// RUN: %status 66 %omnisan run --json lost.json --sarif lost.sarif sh -c './hard killed; true' 2>&1 | FileCheck %s --check-prefix=LOST
// RUN: %status 66 %omnisan report lost.json | FileCheck %s --check-prefix=LOST
// RUN: grep '"executionSuccessful": false' lost.sarif
// LOST: error: 1 finding was lost
// LOST: omnisan: findings were lost
//
// RUN: %status 66 ./hard exec sh -c 'echo new program' | grep 'new program'
// RUN: %status 66 ./hard exec ./no-such-program | grep 'exec failed: No such file'
// RUN: env OMNISAN_OPTIONS=exitcode=0 %status 3 ./hard exec sh -c 'exit 3'
// RUN: %status 66 ./hard flush
//
// The exitcode=0 of one of LLVM's tools holds for that tool's kinds of finding.
// RUN: env TSAN_OPTIONS=exitcode=0 %status 66 ./hard
// RUN: env ASAN_OPTIONS=exitcode=0 ./hard
//
// RUN: env TMPDIR=%t %status 66 ./hard daemon && test "$(cat data)" = record && grep SUMMARY omnisan-log.*
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void overflow(void) {
  char* volatile block = malloc(4);
  block[4] = 0;
  free(block);
}

static void filter_opening(unsigned action) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat, 0, 1),
                                BPF_STMT(BPF_RET, action), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  const struct sock_fprog program = {4, rules};
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) exit(2);
}

static ssize_t write_badly(void* cookie, const char* text, size_t size) {
  overflow();
  return (ssize_t)size;
}

int main(int count, char** words) {
  const char* place = count > 1 ? words[1] : "";
  if (strcmp(place, "flush") == 0)
    return fputs("text", fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_badly})) < 0;
  if (strcmp(place, "no-descriptors") == 0) setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
  if (strcmp(place, "no-room") == 0) setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
  if (strcmp(place, "refused") == 0) filter_opening(SECCOMP_RET_ERRNO | EPERM);
  if (strcmp(place, "killed") == 0) filter_opening(SECCOMP_RET_KILL_PROCESS);
  if (strcmp(place, "daemon") == 0) {
    close(2);
    if (creat("data", 0600) != 2 || write(2, "record", 6) != 6) return 2;
  }
  overflow();
  if (strcmp(place, "exec") == 0) {
    execvp(words[2], words + 2);
    printf("exec failed: %s\n", strerror(errno));
  }
}
