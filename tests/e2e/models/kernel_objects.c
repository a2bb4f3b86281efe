// System V semaphores and queues, signalfd, and stdio on a pipe order threads, and each object only its own users.
// RUN: %cc -O1 %s -o %t
// RUN: %t clean 2>&1 | FileCheck %s --check-prefix=CLEAN --implicit-check-not=OmniSanitizer
// RUN: %status 66 %t race 2>&1 | FileCheck %s
// CLEAN: case clean
#include <signal.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <wchar.h>

#include "../threads/Inputs/cases.h"

int value;
static int object;
static FILE* ends[2];

struct Message {
  long type;
  char letter;
};

static void send_message(void) {
  value = 1;
  REQUIRE(msgsnd(object, &(struct Message){1, 'x'}, 1, 0) == 0);
}

CASE(clean_queue) {
  object = msgget(IPC_PRIVATE, 0600);
  const pthread_t sender = start(send_message);
  struct Message message;
  REQUIRE(msgrcv(object, &message, 1, 0, 0) == 1 && message.letter == 'x');
  value = 2;
  join(sender);
  msgctl(object, IPC_RMID, NULL);
}

static void change_semaphore(unsigned short member, short by) {
  REQUIRE(semop(object, &(struct sembuf){member, by, 0}, 1) == 0);
}

static void lower_first(void) {
  value = 1;
  change_semaphore(0, -1);
}

CASE(clean_wait_for_zero) {
  object = semget(IPC_PRIVATE, 1, 0600);
  change_semaphore(0, 1);
  const pthread_t other = start(lower_first);
  change_semaphore(0, 0);
  value = 2;
  join(other);
  semctl(object, 0, IPC_RMID);
}

static void raise_first(void) {
  value = 1;
  change_semaphore(0, 1);
  pass_turn(1);
}

// CHECK: SUMMARY: OmniSanitizer: data-race {{.*}} in race_on_other_semaphore
CASE(race_on_other_semaphore) {
  object = semget(IPC_PRIVATE, 2, 0600);
  change_semaphore(1, 1);
  const pthread_t other = start(raise_first);
  await_turn(1);
  change_semaphore(1, -1);
  value = 2;
  join(other);
  semctl(object, 0, IPC_RMID);
}

static void send_signal(void) {
  value = 1;
  kill(getpid(), SIGUSR1);
}

CASE(clean_signal_descriptor) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGUSR1);
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  const int descriptor = signalfd(-1, &wanted, 0);
  const pthread_t sender = start(send_signal);
  struct signalfd_siginfo taken;
  REQUIRE(read(descriptor, &taken, sizeof taken) == sizeof taken);
  value = 2;
  join(sender);
}

static void open_streams(void) {
  int descriptors[2];
  REQUIRE(pipe(descriptors) == 0);
  ends[0] = fdopen(descriptors[0], "r");
  ends[1] = fdopen(descriptors[1], "w");
}

static void print_line(void) {
  value = 1;
  fwprintf(ends[1], L"%d\n", 7);
  fflush(ends[1]);
}

CASE(clean_streams) {
  open_streams();
  const pthread_t sender = start(print_line);
  REQUIRE(fscanf(ends[0], "%d", &value) == 1);
  join(sender);
}

static volatile int letter;

static void write_behind_flush(void) {
  fputs("x", ends[1]);
  fflush(ends[1]);
  letter = 1;
  pass_turn(1);
}

// CHECK: SUMMARY: OmniSanitizer: data-race {{.*}} in race_behind_flush
CASE(race_behind_flush) {
  open_streams();
  const pthread_t sender = start(write_behind_flush);
  await_turn(1);
  letter = fgetc(ends[0]);
  join(sender);
}
