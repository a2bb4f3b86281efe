// A prebuilt library that calls its user back under one of Abseil's locks.
#include <absl/synchronization/mutex.h>

void call_under(absl::Mutex* mutex, void (*routine)()) {
  const absl::MutexLock lock(mutex);
  routine();
}
