// expect: use-of-uninitialized-value
// mentions: send_record announce greeting
// A fixed-size record is written whole to a pipe, though most of its name field was
// never set. Nothing in the program branches on those bytes.
#include <string.h>
#include <unistd.h>

struct Record {
  int kind;
  char name[40];
  int length;
};

__attribute__((noinline)) int send_record(int descriptor, const struct Record* record) {
  return write(descriptor, record, sizeof *record) == sizeof *record;
}

__attribute__((noinline)) int announce(int descriptor, const char* name) {
  struct Record greeting;
  greeting.kind = 1;
  greeting.length = (int)strlen(name);
  strcpy(greeting.name, name);
  return send_record(descriptor, &greeting);
}

int main(void) {
  int ends[2];
  if (pipe(ends)) return 2;
  int sent = announce(ends[1], "north");
  close(ends[0]);
  close(ends[1]);
  return sent ? 0 : 1;
}
