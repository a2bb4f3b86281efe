// expect: heap-buffer-overflow
// A launcher overflows a block while it prepares its arguments, and then becomes another program.
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  char** volatile arguments = malloc(sizeof(char*));
  arguments[0] = "true";
  arguments[1] = 0;
  execvp(arguments[0], arguments);
  return 0;
}
