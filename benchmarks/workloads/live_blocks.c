// Times one leak check over a binary tree of 32-byte blocks, all of which are reachable.
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct Node {
  struct Node* children[2];
  long values[2];
};

struct Node* root;

static struct Node* make_tree(long count) {
  if (count == 0) return NULL;
  struct Node* node = malloc(sizeof *node);
  *node = (struct Node){{make_tree(count / 2), make_tree(count - 1 - count / 2)}, {count, 0}};
  return node;
}

int main(int count, char** arguments) {
  const long blocks = count == 2 ? strtol(arguments[1], NULL, 10) : 0;
  if (blocks <= 0) {
    fputs("usage: live_blocks COUNT\n", stderr);
    return 2;
  }
  root = make_tree(blocks);
  const clock_t start = clock();
  const int leaks = __lsan_do_recoverable_leak_check();
  printf("%ld blocks: %.3f s\n", blocks, (double)(clock() - start) / CLOCKS_PER_SEC);
  fflush(stdout);
  _exit(leaks);
}
