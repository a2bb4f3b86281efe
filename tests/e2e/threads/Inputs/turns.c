// Makes threads take turns. It is built without instrumentation, so the turns order nothing that the checks can see, and
// with plain moves, so it has no means to synchronise.
#include <sched.h>

static int turn;

void pass_turn(int next) { __atomic_store_n(&turn, next, __ATOMIC_RELEASE); }

void await_turn(int wanted) {
  while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) != wanted) sched_yield();
}
