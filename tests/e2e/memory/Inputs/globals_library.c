int library_table[5] = {1, 2, 3, 4, 5};
static char hidden_buffer[7];

char* library_buffer(void) { return hidden_buffer; }
