// pthread_mutex_lock and pthread_mutex_trylock, for a function that stands between them and `caller`.
#pragma once

#include <pthread.h>

#include "thread/shadow_stack.h"

namespace omnisan {

int lock_mutex(Caller caller, pthread_mutex_t* mutex);
int try_mutex(Caller caller, pthread_mutex_t* mutex);

}  // namespace omnisan
