// Makes threads take turns. It is built without instrumentation, so the turns order nothing that the checks can see.
#include <sched.h>

static int turn;

void pass_turn(int next) { __atomic_store_n(&turn, next, __ATOMIC_SEQ_CST); }

void await_turn(int wanted) {
  while (__atomic_load_n(&turn, __ATOMIC_SEQ_CST) != wanted) sched_yield();
}
