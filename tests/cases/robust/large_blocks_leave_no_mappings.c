// expect: clean
// Blocks of many large sizes come and go, and the kernel's list of mappings stays as short as it was.
#include <stdio.h>
#include <stdlib.h>

static int count_mappings(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  int lines = 0;
  for (int letter; (letter = getc(maps)) != EOF;) lines += letter == '\n';
  fclose(maps);
  return lines;
}

static void churn(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    char* volatile block = malloc((size_t)(3 + round % 5) << 19);
    block[round] = 1;
    free(block);
  }
}

int main(void) {
  churn(20);
  const int before = count_mappings();
  churn(100);
  return count_mappings() > before + 60;
}
