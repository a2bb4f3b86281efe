// Stands for a library that was not rebuilt.
#include <stdlib.h>

void prebuilt_store(char* place, char value) { *place = value; }
void prebuilt_store_pointer(void** place, void* value) { *place = value; }
void prebuilt_call(void (*function)(void)) {
  volatile char scratch[256] = {0};
  function();
  scratch[0] = 1;
}
