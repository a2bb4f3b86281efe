// expect: clean
// flags: -fsanitize=address,fuzzer-no-link
// An ordinary program is compiled and linked with the flags of a fuzzing build, but without the fuzzer.
int main(int count, char** words) { return count == 42 && words[1][0] == 'x'; }
