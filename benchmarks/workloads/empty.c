// Does nothing, so that all of its time is start-up and exit.
int main(void) { return 0; }
